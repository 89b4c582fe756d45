SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA moot;
CREATE SCHEMA moot_tasks;
CREATE FUNCTION moot.add_run(writer text, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE ahead record; refusal jsonb; standing text := op->>'status'; is_due boolean;
BEGIN
    IF EXISTS (SELECT FROM runs WHERE id = op->>'run') THEN
        RETURN '{}';
    END IF;
    ahead := head(op->>'thread', op->>'user');
    IF op ? 'gates' THEN
        refusal := pass(op->'gates');
        IF refusal IS NOT NULL THEN
            RETURN refusal;
        ELSIF ahead.status = 'input_required' THEN
            RETURN jsonb_build_object('busy', ahead.id);
        END IF;
    END IF;
    IF standing = 'working' AND ahead.id IS NOT NULL THEN
        standing := 'queued';
    END IF;
    is_due := standing = 'working' OR (op->'errands')::boolean;
    INSERT INTO runs (id, "user", thread, status, updated, owner, due, left_state, said, length, posted) VALUES (
        op->>'run', op->>'user', op->>'thread', standing, (op->'at')::float8,
        CASE WHEN (op->'own')::boolean THEN writer END, CASE WHEN is_due THEN 0 END, (op->'left_state')::integer,
        op->>'said', put(op->>'run', 0, op->'events'), (op->'heard')::integer);
    RETURN jsonb_build_object('added', true, 'due', CASE WHEN is_due THEN op->>'run' END);
END $$;
CREATE FUNCTION moot.apply(writer text, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE result jsonb := apply_without_pieces(writer, op);
BEGIN
    IF op ? 'pieces' AND result ?| '{last, added}' THEN
        INSERT INTO pieces SELECT thread, "user", key, value FROM runs, jsonb_each_text(op->'pieces')
            WHERE id = op->>'run' ON CONFLICT DO NOTHING;
    END IF;
    IF op ? 'staged' THEN
        IF result ? 'last' THEN
            PERFORM keep_staged(op->>'run', op->'staged');
        END IF;
        DELETE FROM staged_pieces WHERE run = op->>'run' AND name = op->'staged'->>'name';
    END IF;
    RETURN result;
END $$;
CREATE FUNCTION moot.apply_change(writer text, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE verb text := op->>'do'; target runs; last_id integer; result jsonb := '{}';
BEGIN
    IF verb = 'add' THEN
        RETURN add_run(writer, op);
    ELSIF verb = 'count' THEN
        INSERT INTO counters AS total VALUES (
            op->>'key', (op->'calls')::bigint, (op->'tokens')::bigint, (op->'cost')::float8, (op->>'expires')::float8)
            ON CONFLICT (key) DO UPDATE SET calls = total.calls + excluded.calls,
                tokens = total.tokens + excluded.tokens, cost = total.cost + excluded.cost
            RETURNING jsonb_build_object('total', jsonb_build_array(calls, tokens, cost)) INTO result;
        RETURN result;
    END IF;
    SELECT * INTO target FROM runs WHERE id = op->>'run';
    IF verb = 'post' THEN
        RETURN post(target, op);
    ELSIF verb = 'claim' THEN
        IF target.due IS NOT NULL AND NOT EXISTS (SELECT FROM owners WHERE id = target.owner AND id != writer) THEN
            UPDATE runs SET owner = writer WHERE id = target.id;
            result := jsonb_build_object('last', target.length);
        END IF;
    ELSIF verb = 'requeue' THEN
        IF target.due IS NOT NULL THEN
            PERFORM enqueue(ARRAY[target.id], extract(epoch FROM now())::float8 + 1);
        END IF;
    ELSIF target.owner IS DISTINCT FROM writer THEN  -- All that follow are the owner's alone.
        result := '{"fenced": true}';
    ELSIF verb = 'append' THEN
        last_id := put(target.id, target.length, op->'events');
        UPDATE runs SET length = last_id WHERE id = target.id;
        result := jsonb_build_object('last', last_id);
    ELSIF verb = 'stop' THEN
        result := stop_run(target, op);
    ELSIF verb = 'ticket' THEN
        INSERT INTO tickets (agent, run, path) VALUES (op->>'agent', target.id, op->>'path') ON CONFLICT DO NOTHING;
    ELSIF verb = 'release' AND target.status != 'working' THEN
        UPDATE runs SET owner = NULL, due = (op->>'at')::float8 WHERE id = target.id;
        IF op->>'at' IS NOT NULL THEN
            PERFORM enqueue(ARRAY[target.id], (op->>'at')::float8);
        END IF;
        result := '{"released": true}';
    END IF;
    RETURN result;
END $$;
CREATE FUNCTION moot.apply_without_pieces(writer text, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE target runs;
BEGIN
    IF op->>'do' != 'wait' THEN
        RETURN apply_without_wait(writer, op);
    END IF;
    SELECT * INTO target FROM runs WHERE id = op->>'run';
    IF target.owner IS DISTINCT FROM writer THEN
        RETURN '{"fenced": true}';
    END IF;
    INSERT INTO waiters (agent, "user", run, path, share, overdue)
        SELECT op->>'agent', target."user", target.id, op->>'path', (op->'share')::bigint,
            now() + make_interval(secs => (op->'patience')::float8)
        WHERE NOT EXISTS (SELECT FROM tickets WHERE run = target.id AND path = op->>'path') ON CONFLICT DO NOTHING;
    RETURN '{}';
END $$;
CREATE FUNCTION moot.apply_without_wait(writer text, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE result jsonb := apply_change(writer, op);
BEGIN
    IF op ? 'keep' AND result->>'due' IS NOT NULL THEN
        UPDATE runs SET owner = writer, keeper = writer WHERE id = op->>'run';
        RETURN result - 'due' || '{"kept": true}';
    END IF;
    RETURN result;
END $$;
CREATE FUNCTION moot.begin_pieces() RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM FROM pieces_in_use FOR UPDATE;
    UPDATE pieces_in_use SET yes = true WHERE NOT yes AND NOT EXISTS (SELECT FROM owners WHERE id NOT LIKE '%-%');
    RETURN (SELECT yes FROM pieces_in_use);
END $$;
CREATE FUNCTION moot.commit(writer text, number bigint, ops jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE me owners; op jsonb; lock_key bigint; made jsonb[] := '{}'; became_due text[];
BEGIN
    SELECT * INTO me FROM owners WHERE id = writer FOR UPDATE;
    IF me.id IS NULL OR me.batch >= number THEN
        RETURN me.results;
    END IF;
    -- A thread's runs change one at a time. All writers take their locks in one order, so they cannot deadlock.
    FOR lock_key IN
        SELECT hashtextextended(jsonb_array_elements_text(each_op->'locks'), 0) FROM jsonb_array_elements(ops) each_op
        UNION SELECT hashtextextended('run ' || (each_op->>'run'), 0) FROM jsonb_array_elements(ops) each_op
            WHERE each_op->>'do' = 'add'
        UNION SELECT hashtextextended(
            coalesce(each_op->>'thread', (SELECT thread FROM runs WHERE id = each_op->>'run')), 0)
        FROM jsonb_array_elements(ops) each_op ORDER BY 1
    LOOP
        PERFORM pg_advisory_xact_lock(lock_key);
    END LOOP;
    FOR op IN SELECT jsonb_array_elements(ops) LOOP
        made := made || apply(writer, op);
    END LOOP;
    SELECT array_agg(result->>'due') INTO became_due FROM unnest(made) result WHERE result->>'due' IS NOT NULL;
    IF became_due IS NOT NULL THEN
        PERFORM enqueue(became_due);
    END IF;
    UPDATE owners SET batch = number, results = to_jsonb(made), seen = now() WHERE id = writer;
    RETURN to_jsonb(made);
END $$;
CREATE FUNCTION moot.count_working() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    change integer := CASE WHEN NEW.status = 'working' THEN 1 ELSE -1 END;
    mine integer := moot.own_stripe();
    whose text := nullif(coalesce(NEW."user", OLD."user"), '');
BEGIN
    INSERT INTO moot.tallies AS tally (gate, stripe, working)
        SELECT name, mine, change FROM (VALUES ('null'), (to_jsonb(whose)::text)) AS gates (name) WHERE name IS NOT NULL
        ON CONFLICT (gate, stripe) DO UPDATE SET working = tally.working + change;
    RETURN NULL;
END $$;
CREATE FUNCTION moot.delete_unused_pieces(of_thread text, of_user text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(of_thread, 0));
    WITH RECURSIVE used (key) AS (
        SELECT json_array_elements_text(body::json->'pieces') COLLATE "C" FROM runs JOIN events ON run = runs.id
        WHERE thread = of_thread AND "user" = of_user AND starts_with(body, '{"type":"pieces"')
        UNION SELECT json_array_elements_text(
            (SELECT body::json FROM pieces WHERE thread = of_thread AND "user" = of_user AND key = used.key))
            COLLATE "C"
        FROM used WHERE starts_with(used.key, 'l'))
    DELETE FROM pieces WHERE thread = of_thread AND "user" = of_user AND key IN (
        SELECT key FROM pieces WHERE thread = of_thread AND "user" = of_user EXCEPT SELECT key FROM used);
END $$;
CREATE FUNCTION moot.enqueue(run_ids text[], at double precision DEFAULT NULL::double precision) RETURNS text
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN dbos.enqueue_workflow(
        'carry', 'runs', ARRAY[to_json(run_ids)],
        app_version => '1', application_name => 'moot', delay_until_epoch_ms => (1000 * at)::bigint);
END $$;
CREATE FUNCTION moot.enqueue_kept() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'moot'
    AS $$
BEGIN
    PERFORM enqueue(array_agg(id)) FROM (
        SELECT id, row_number() OVER (ORDER BY seq) / 20 AS share FROM runs
        WHERE owner = OLD.id AND due IS NOT NULL AND keeper = OLD.id) AS kept GROUP BY share;
    RETURN NULL;
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE moot.tickets (
    seq bigint NOT NULL,
    agent text NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL
);
CREATE FUNCTION moot.hand_out(of_agent text, slots bigint, spare bigint) RETURNS SETOF moot.tickets
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE free bigint; chosen record; whose text;
BEGIN
    IF pg_try_advisory_xact_lock(hashtextextended('agent ' || of_agent, 0)) THEN
        SELECT slots - count(*) INTO free FROM (SELECT FROM tickets WHERE agent = of_agent LIMIT slots) AS taken;
    END IF;
    IF free > 0 THEN
        FOR chosen IN SELECT * FROM next_waiters(of_agent, free, spare) LOOP
            SELECT "user" INTO whose FROM waiters WHERE run = chosen.run AND path = chosen.path FOR UPDATE SKIP LOCKED;
            CONTINUE WHEN NOT FOUND;
            DELETE FROM waiters WHERE run = chosen.run AND path = chosen.path;
            INSERT INTO tickets (agent, run, path) VALUES (of_agent, chosen.run, chosen.path) ON CONFLICT DO NOTHING;
            UPDATE waiters SET turn = clock_timestamp() WHERE (run, path) = (
                SELECT run, path FROM waiters WHERE agent = of_agent AND "user" = whose
                ORDER BY seq LIMIT 1 FOR UPDATE SKIP LOCKED);
        END LOOP;
    END IF;
    RETURN QUERY SELECT * FROM tickets WHERE agent = of_agent ORDER BY seq LIMIT slots;
END $$;
CREATE FUNCTION moot.head(of_thread text, of_user text, OUT id text, OUT status text) RETURNS record
    LANGUAGE plpgsql
    AS $$
BEGIN
    SELECT run.id, run.status INTO id, status FROM runs AS run WHERE thread = of_thread AND "user" = of_user
        AND run.status IN ('queued', 'working', 'input_required') ORDER BY seq LIMIT 1;
END $$;
CREATE FUNCTION moot.keep_staged(of_run text, staged jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF (SELECT count(*) FROM staged_pieces WHERE run = of_run AND name = staged->>'name') != (staged->'count')::int THEN
        RAISE 'it has lost part of a long reply';
    END IF;
    INSERT INTO pieces SELECT thread, "user", key, body FROM runs JOIN staged_pieces ON run = id
        WHERE id = of_run AND name = staged->>'name' ON CONFLICT DO NOTHING;
END $$;
CREATE FUNCTION moot.next_waiters(of_agent text, free bigint, spare bigint) RETURNS TABLE(run text, path text)
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN QUERY WITH RECURSIVE users (name) AS (
        SELECT min("user") FROM waiters WHERE agent = of_agent
        UNION ALL SELECT (SELECT min("user") FROM waiters WHERE agent = of_agent AND "user" > name)
            FROM users WHERE name IS NOT NULL
    ), holders AS MATERIALIZED (
        SELECT (SELECT "user" FROM runs WHERE id = ticket.run) AS name, count(*) AS held
        FROM tickets AS ticket WHERE agent = of_agent GROUP BY 1
    ), placed AS (
        SELECT waiter.*, coalesce(held, 0) + row_number() OVER (PARTITION BY name ORDER BY seq) AS place
        FROM users LEFT JOIN holders USING (name),
            LATERAL (SELECT * FROM waiters WHERE agent = of_agent AND "user" = name ORDER BY seq LIMIT free) AS waiter
    ), ranked AS (
        SELECT *, row_number() OVER (ORDER BY place, turn) AS rank FROM placed WHERE place <= share OR overdue <= now()
    )
    SELECT ranked.run, ranked.path FROM ranked
    WHERE rank <= CASE WHEN place <= share THEN free ELSE free - spare END ORDER BY rank;
END $$;
CREATE FUNCTION moot.own_stripe() RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE stripe integer := nullif(current_setting('moot.stripe', true), '');
BEGIN
    IF stripe IS NULL THEN
        stripe := 0;
        WHILE NOT pg_try_advisory_xact_lock(hashtext('moot.stripe'), stripe) LOOP
            stripe := stripe + 1;
        END LOOP;
        PERFORM set_config('moot.stripe', stripe::text, true);
    END IF;
    RETURN stripe;
END $$;
CREATE FUNCTION moot.pass(gates jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE
    total record; rate float8; refill float8; mine integer; moment timestamptz := clock_timestamp();
    lefts float8[] := '{}'; counts bigint[] := '{}';
BEGIN
    FOR i IN 0 .. jsonb_array_length(gates) - 1 LOOP
        SELECT sum(working) OVER () AS working, sum(started) OVER () AS started, "left", at, counted INTO total
            FROM tallies WHERE gate = (gates->i->'user')::text ORDER BY at DESC NULLS LAST LIMIT 1;
        IF total.working >= (gates->i->'runs')::numeric THEN
            RETURN jsonb_build_object('gate', i, 'limit', 'runs');
        END IF;
        rate := gates->i->'runs_per_minute';
        counts[i] := coalesce(total.started, 0);
        refill := greatest(extract(epoch FROM moment - total.at), 0) * rate / 60;
        lefts[i] := least(rate, total."left" - (total.started - total.counted) + refill);
        IF lefts[i] < 1 THEN
            RETURN jsonb_build_object('gate', i, 'limit', 'runs_per_minute');
        END IF;
    END LOOP;
    mine := own_stripe();
    FOR i IN 0 .. jsonb_array_length(gates) - 1 LOOP
        INSERT INTO tallies AS tally VALUES ((gates->i->'user')::text, mine, 0, 1, lefts[i] - 1, moment, counts[i] + 1)
            ON CONFLICT (gate, stripe) DO UPDATE
            SET started = tally.started + 1, "left" = excluded."left", at = excluded.at, counted = excluded.counted;
    END LOOP;
    RETURN NULL;
END $$;
CREATE TABLE moot.runs (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    "user" text NOT NULL,
    thread text NOT NULL,
    status text NOT NULL,
    updated double precision NOT NULL,
    owner text,
    due double precision,
    left_state integer NOT NULL,
    said text NOT NULL,
    length integer DEFAULT 0 NOT NULL,
    posted integer DEFAULT 0 NOT NULL,
    keeper text
)
WITH (fillfactor='70');
CREATE FUNCTION moot.post(target moot.runs, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE last_id integer;
BEGIN
    IF target.id IS NULL OR EXISTS (SELECT FROM events WHERE run = target.id AND id > (op->'seen')::integer
            AND type IN ('answered', 'cancel', 'withdrawn', 'ended')) THEN
        RETURN '{}';
    END IF;
    last_id := put(target.id, target.length, op->'events');
    UPDATE runs SET status = CASE WHEN status = 'queued' THEN status ELSE 'working' END, updated = (op->'at')::float8,
        due = 0, length = last_id, posted = posted + 1 WHERE id = target.id;
    RETURN jsonb_build_object('last', last_id, 'due', CASE WHEN target.due IS DISTINCT FROM 0 THEN target.id END);
END $$;
CREATE FUNCTION moot.put(run_id text, known integer, given jsonb) RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE event jsonb;
BEGIN
    FOR event IN SELECT jsonb_array_elements(given) LOOP
        known := known + 1;
        INSERT INTO events VALUES (run_id, known, event->>'type', event->>'body');
        IF event ? 'approvers' THEN
            INSERT INTO questions SELECT run_id, event->>'question', jsonb_array_elements_text(event->'approvers'), 1;
        ELSIF event ? 'question' THEN
            UPDATE questions SET open = 0 WHERE run = run_id AND id = event->>'question';
        ELSIF event ? 'ticket' THEN
            -- In this order, since `hand_out` may be making the one into the other.
            DELETE FROM waiters WHERE run = run_id AND path = event->>'ticket';
            DELETE FROM tickets WHERE run = run_id AND path = event->>'ticket';
        END IF;
    END LOOP;
    RETURN known;
END $$;
CREATE FUNCTION moot.put_stop(run moot.runs, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE ahead record; last_id integer; let_go boolean := op->'release';
BEGIN
    IF run.posted > (op->'heard')::integer THEN
        RETURN '{}';
    END IF;
    last_id := put(run.id, run.length, op->'events');
    UPDATE runs SET status = op->>'status', updated = (op->'at')::float8, length = last_id,
        left_state = (op->'left_state')::integer, owner = CASE WHEN NOT let_go THEN owner END,
        due = CASE WHEN NOT let_go THEN due END WHERE id = run.id;
    ahead := head(run.thread, run."user");
    IF ahead.status IS DISTINCT FROM 'queued' THEN
        RETURN jsonb_build_object('last', last_id);
    END IF;
    UPDATE runs SET status = 'working', due = 0 WHERE id = ahead.id;
    RETURN jsonb_build_object('last', last_id, 'due', ahead.id);
END $$;
CREATE FUNCTION moot.refuse_older() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'moot'
    AS $$
BEGIN
    IF (SELECT yes FROM pieces_in_use FOR SHARE) THEN
        RAISE 'a newer Moot has changed its format, so replace this coordinator with that one';
    END IF;
    RETURN NEW;
END $$;
CREATE FUNCTION moot.stop_run(run moot.runs, op jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE result jsonb := put_stop(run, op);
BEGIN
    IF result ? 'last' AND op ? 'summary' THEN
        INSERT INTO summaries VALUES (run.seq, op->>'label', op->>'summary')
            ON CONFLICT (seq) DO UPDATE SET label = excluded.label, body = excluded.body;
    END IF;
    RETURN result;
END $$;
CREATE TABLE moot.audit (
    at double precision NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    line text NOT NULL
);
CREATE TABLE moot.cache (
    key text NOT NULL,
    stored double precision NOT NULL,
    expires double precision NOT NULL,
    value text NOT NULL
);
CREATE TABLE moot.chores (
    name text NOT NULL,
    begun timestamp with time zone NOT NULL
)
WITH (fillfactor='10');
CREATE TABLE moot.counters (
    key text NOT NULL,
    calls bigint NOT NULL,
    tokens bigint NOT NULL,
    cost double precision NOT NULL,
    expires double precision
);
CREATE TABLE moot.events (
    run text NOT NULL COLLATE pg_catalog."C",
    id integer NOT NULL,
    type text NOT NULL,
    body text NOT NULL
);
CREATE TABLE moot.format (
    version integer NOT NULL
);
CREATE TABLE moot.leases (
    url text NOT NULL,
    name text NOT NULL,
    token text NOT NULL,
    card text NOT NULL,
    expires double precision NOT NULL
);
CREATE TABLE moot.lessons (
    key text NOT NULL,
    revision bigint NOT NULL,
    number integer NOT NULL,
    body text
);
CREATE TABLE moot.lessons_revision (
    revision bigint NOT NULL
);
CREATE UNLOGGED TABLE moot.mailboxes (
    id text NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    expires double precision NOT NULL
);
CREATE TABLE moot.owners (
    id text NOT NULL,
    process text NOT NULL,
    seen timestamp with time zone DEFAULT now() NOT NULL,
    batch bigint DEFAULT 0 NOT NULL,
    results jsonb
)
WITH (fillfactor='10');
CREATE TABLE moot.paces (
    key text NOT NULL,
    "left" double precision NOT NULL,
    at timestamp with time zone NOT NULL
)
WITH (fillfactor='10');
CREATE UNLOGGED TABLE moot.parcels (
    mailbox text NOT NULL,
    feed text NOT NULL,
    number integer NOT NULL,
    body text NOT NULL
);
CREATE TABLE moot.pieces (
    thread text NOT NULL,
    "user" text NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL
);
CREATE TABLE moot.pieces_in_use (
    yes boolean
);
CREATE TABLE moot.questions (
    run text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL,
    approver text NOT NULL,
    open integer NOT NULL
);
ALTER TABLE moot.runs ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME moot.runs_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE moot.secret (
    secret text
);
CREATE TABLE moot.staged_pieces (
    run text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL
);
CREATE TABLE moot.summaries (
    seq bigint NOT NULL,
    label text NOT NULL,
    body text NOT NULL
);
CREATE TABLE moot.tallies (
    gate text NOT NULL COLLATE pg_catalog."C",
    stripe integer NOT NULL,
    working bigint DEFAULT 0 NOT NULL,
    started bigint DEFAULT 0 NOT NULL,
    "left" double precision,
    at timestamp with time zone,
    counted bigint
)
WITH (fillfactor='10');
ALTER TABLE moot.tickets ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME moot.tickets_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE moot.waiters (
    seq bigint NOT NULL,
    agent text NOT NULL,
    "user" text NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL,
    share bigint NOT NULL,
    overdue timestamp with time zone NOT NULL,
    turn timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
ALTER TABLE moot.waiters ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME moot.waiters_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE moot_tasks.contexts (
    id text NOT NULL,
    caller text NOT NULL,
    agent text NOT NULL,
    updated double precision NOT NULL,
    state text NOT NULL
);
CREATE TABLE moot_tasks.format (
    version integer NOT NULL
);
CREATE TABLE moot_tasks.messages (
    id text NOT NULL,
    caller text NOT NULL,
    agent text NOT NULL,
    task text NOT NULL
);
CREATE TABLE moot_tasks.owners (
    id text NOT NULL,
    process text NOT NULL,
    seen timestamp with time zone DEFAULT now() NOT NULL,
    batch bigint DEFAULT 0 NOT NULL,
    results jsonb
)
WITH (fillfactor='10');
CREATE TABLE moot_tasks.tasks (
    id text NOT NULL,
    agent text NOT NULL,
    caller text NOT NULL,
    context text NOT NULL,
    state text NOT NULL,
    updated double precision NOT NULL,
    owner text,
    tries integer NOT NULL,
    stamp text NOT NULL,
    turn text,
    body text NOT NULL
);
INSERT INTO moot.audit VALUES (1798705703.30332, 'r_cu5o6yizjgfi', 0, '{"time":"2026-12-31T08:28:23.303320+00:00","event":"asked","user":null,"requester":null,"run_id":"r_cu5o6yizjgfi","thread":"t_qixswadfbkvv","to":"main","request":"pruned","retry_of":null}');
INSERT INTO moot.audit VALUES (1798705703.61422, 'r_cu5o6yizjgfi', 2, '{"time":"2026-12-31T08:28:23.614220+00:00","event":"called","user":null,"requester":null,"run_id":"r_cu5o6yizjgfi","thread":"t_qixswadfbkvv","agent":"clerk","path":"main/clerk"}');
INSERT INTO moot.audit VALUES (1798705703.87398, 'r_cu5o6yizjgfi', 6, '{"time":"2026-12-31T08:28:23.873980+00:00","event":"ended","user":null,"requester":null,"run_id":"r_cu5o6yizjgfi","thread":"t_qixswadfbkvv","status":"completed","error":null}');
INSERT INTO moot.audit VALUES (1798705705.3927, '', 0, '{"time":"2026-12-31T08:28:25.392700+00:00","event":"taught","user":null,"requester":null,"run_id":null,"thread":null,"request":"Zoë''s horoscope","agents":[]}');
INSERT INTO moot.audit VALUES (1798705705.399433, '', 0, '{"time":"2026-12-31T08:28:25.399433+00:00","event":"taught","user":null,"requester":null,"run_id":null,"thread":null,"request":"Stamp this","agents":["clerk"]}');
INSERT INTO moot.audit VALUES (1798705705.404058, '', 0, '{"time":"2026-12-31T08:28:25.404058+00:00","event":"taught","user":null,"requester":null,"run_id":null,"thread":null,"request":"forgotten","agents":[]}');
INSERT INTO moot.audit VALUES (1798705705.40617, '', 0, '{"time":"2026-12-31T08:28:25.406170+00:00","event":"forgot","user":null,"requester":null,"run_id":null,"thread":null,"request":"forgotten","agents":null}');
INSERT INTO moot.events VALUES ('r_lcwze6kxvhzq', 1, 'started', '{"at":1798705704.834744,"type":"started","request":{"text":"Zoë","data":null,"files":[]},"to":"main","thread":"chat","flows":{"main":{"route":["clerk"]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.events VALUES ('r_lcwze6kxvhzq', 2, 'routed', '{"at":1798705704.854876,"type":"routed","path":"main","decision":{"strategy":"skills","agents":["clerk"],"confidence":0.379,"reason":"clerk fits by its description, but only weakly."},"digest":"f5f5b5ac9be4a8fbc0b6f35e8ee6e00e","text":""}');
INSERT INTO moot.events VALUES ('r_lcwze6kxvhzq', 3, 'calling', '{"at":1798705704.855126,"type":"calling","path":"main/clerk","agent":"clerk","text":"Zoë","digest":"a95ccd3bf191f7a0e170bce3579b8907","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_lcwze6kxvhzq', 4, 'sending', '{"at":1798705704.855359,"type":"sending","path":"main/clerk","exchange":0,"message_id":"4251d0760b07942d644f34cbf2bdb2ac","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_lcwze6kxvhzq', 5, 'accepted', '{"at":1798705704.866244,"type":"accepted","path":"main/clerk","task_id":"28aeec4deaace53498ba264b3db27cfd","context_id":"12eef71e491caf3c6c59d9cd33e3549b"}');
INSERT INTO moot.events VALUES ('r_lcwze6kxvhzq', 6, 'finished', '{"at":1798705704.870499,"type":"finished","path":"main/clerk","agent":"clerk","digest":"a95ccd3bf191f7a0e170bce3579b8907","reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"12eef71e491caf3c6c59d9cd33e3549b","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_lcwze6kxvhzq', 7, 'ended', '{"at":1798705704.870762,"type":"ended","status":"completed","reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":[],"memory":{"clerk":"Zoë after 0, visit 1"},"thread":{"contexts":{"clerk":{"id":"12eef71e491caf3c6c59d9cd33e3549b","replica":"local"}},"notes":{"last main":"clerk"},"shared":{},"attaching":[]},"roles":{"clerk":"author"}}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 1, 'started', '{"at":1798705704.873263,"type":"started","request":{"text":"bill","data":null,"files":[]},"to":"pay","thread":"t_jgw4sm5u7ydf","flows":{"pay":{"sequence":[{"parallel":[{"call":"clerk"}],"race":true},{"call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 2, 'calling', '{"at":1798705704.883682,"type":"calling","path":"pay/0/0/clerk","agent":"clerk","text":"bill","digest":"1f68f27e13653f01586ede2b2d6d5fcc","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 3, 'sending', '{"at":1798705704.884001,"type":"sending","path":"pay/0/0/clerk","exchange":0,"message_id":"d485727eea4cb398fbd236943141fbc2","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 4, 'accepted', '{"at":1798705704.894107,"type":"accepted","path":"pay/0/0/clerk","task_id":"6c2aa7aeb0f3ab75e60fe87c53208cde","context_id":"d5c1901ec4b49db5cf5365e6ee7fadc0"}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 5, 'finished', '{"at":1798705704.896096,"type":"finished","path":"pay/0/0/clerk","agent":"clerk","digest":"1f68f27e13653f01586ede2b2d6d5fcc","reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"d5c1901ec4b49db5cf5365e6ee7fadc0","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 6, 'decided', '{"at":1798705704.896225,"type":"decided","path":"pay/0","what":"settled","value":[0]}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 7, 'calling', '{"at":1798705704.898623,"type":"calling","path":"pay/1/till","agent":"till","text":"bill after 0, visit 1","digest":"79f7b82dbd5745a48bc2ae0374e05c13","shared":true,"context":null,"approvals":[],"has_request":false,"worktree":null}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 8, 'sending', '{"at":1798705704.921743,"type":"sending","path":"pay/1/till","exchange":0,"message_id":"019cc51d38eb136b3eef20314ffcf3a2","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 9, 'accepted', '{"at":1798705704.932835,"type":"accepted","path":"pay/1/till","task_id":"06686b1b3d64b0179779d4a7eb5c2f97","context_id":"c7093672dcfd33658a112efba0170312"}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 11, 'decided', '{"at":1798705704.942623,"type":"decided","path":"","what":"ended by","value":["pay/1/till"]}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 3, 'parked', '{"at":1798705704.952824,"type":"parked","memory":{}}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 5, 'calling', '{"at":1798705704.967391,"type":"calling","path":"refund/1/clerk","agent":"clerk","text":"refund","digest":"0f09d75ff07a06068ccb6d39b92312c5","shared":true,"context":{"id":"12eef71e491caf3c6c59d9cd33e3549b","replica":"local"},"approvals":["refund/0"],"has_request":false,"worktree":null}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 6, 'sending', '{"at":1798705704.967635,"type":"sending","path":"refund/1/clerk","exchange":0,"message_id":"4d8d82e2ee140048e9bda8e4968bd007","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 1, 'started', '{"at":1798705704.988089,"type":"started","request":{"text":"hello","data":null,"files":[]},"to":"porter","thread":"account","flows":{},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{"name":"Zoë","id":9223372036854775809},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 6, 'sending', '{"at":1798705705.011661,"type":"sending","path":"porter","exchange":0,"message_id":"8ea8b06faba610c40ce93d3984158d4c","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 6, 'accepted', '{"at":1798705705.055034,"type":"accepted","path":"charge/0/porter","task_id":"a8c3b8cef1f22785f5fce21340f0ff46","context_id":"8dba28c7a997ca2f67f8d68bf5452493"}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 7, 'finished', '{"at":1798705705.057267,"type":"finished","path":"charge/0/porter","agent":"porter","digest":"8917756c63801e17bf9ce8e3505fa249","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":2},"artifacts":[],"gaps":[]},"failure":null,"context_id":"8dba28c7a997ca2f67f8d68bf5452493","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 8, 'decided', '{"at":1798705705.057358,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 9, 'decided', '{"at":1798705705.057406,"type":"decided","path":"@0","what":"saved","value":{"greetings":2}}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 10, 'decided', '{"at":1798705705.057528,"type":"decided","path":"","what":"shared is state","value":true}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 10, 'finished', '{"at":1798705704.938487,"type":"finished","path":"pay/1/till","agent":"till","digest":"79f7b82dbd5745a48bc2ae0374e05c13","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"c7093672dcfd33658a112efba0170312","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 7, 'accepted', '{"at":1798705704.980232,"type":"accepted","path":"refund/1/clerk","task_id":"85f365ae911a03684a6ab55cc86da099","context_id":"12eef71e491caf3c6c59d9cd33e3549b"}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 8, 'paused', '{"at":1798705704.981857,"type":"paused","path":"refund/1/clerk","question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0},"may_settle_itself":false},"undelivered":null}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 7, 'accepted', '{"at":1798705705.028179,"type":"accepted","path":"porter","task_id":"9b9d2af22867931e7c9524babf3d4a8b","context_id":"8dba28c7a997ca2f67f8d68bf5452493"}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 14, 'accepted', '{"at":1798705705.070159,"type":"accepted","path":"charge/1/till","task_id":"45352f25e834b812513abc69e189b99a","context_id":"40507232c0cb908e489357c7c51161a5"}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 15, 'finished', '{"at":1798705705.072422,"type":"finished","path":"charge/1/till","agent":"till","digest":"e0233242444b55457848aa27cf89e302","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"40507232c0cb908e489357c7c51161a5","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 6, 'accepted', '{"at":1798705705.096605,"type":"accepted","path":"choose/0/porter","task_id":"130e1506b5ca06ec34cde4aedc64bd5e","context_id":"8dba28c7a997ca2f67f8d68bf5452493"}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 7, 'finished', '{"at":1798705705.099128,"type":"finished","path":"choose/0/porter","agent":"porter","digest":"6b7f0be278054305c4b31e5f276e053e","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":3},"artifacts":[],"gaps":[]},"failure":null,"context_id":"8dba28c7a997ca2f67f8d68bf5452493","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 8, 'decided', '{"at":1798705705.099229,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 9, 'decided', '{"at":1798705705.099279,"type":"decided","path":"@0","what":"saved","value":{"greetings":3}}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 10, 'decided', '{"at":1798705705.099418,"type":"decided","path":"","what":"shared is state","value":true}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 11, 'asked', '{"at":1798705705.099586,"type":"asked","path":"choose/1","id":"q_fa77e2a39d","kind":"question","agent":null,"text":"Which plan, Zoë?","digest":"0ccda19f9503a2cf99d8300bf6304312","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":["basic","pro"],"about":""}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 6, 'accepted', '{"at":1798705705.144505,"type":"accepted","path":"@plan/0/0/porter","task_id":"f309827ca5dbd4ea2abc68fb7c0a3000","context_id":"477c35701cc6cd0c873b7d43dd8cca1c"}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 7, 'accepted', '{"at":1798705705.146273,"type":"accepted","path":"@plan/0/1/till","task_id":"ec5ce93a2a15969bbd87d191128c3023","context_id":"2236751cc6d48b7e0ef6797d9303dda2"}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 14, 'asked', '{"at":1798705705.387423,"type":"asked","path":"fit/1","id":"q_be3cab214c","kind":"approval","agent":null,"text":"Keep it?","digest":"db5101fe83d4a9b9fb3aea6e14bdb6bf","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[],"about":""}');
INSERT INTO moot.events VALUES ('r_5yb4ojyceoes', 12, 'ended', '{"at":1798705704.942757,"type":"ended","status":"failed","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"gaps":[],"memory":{"clerk":"bill after 0, visit 1"},"thread":{"contexts":{"clerk":{"id":"d5c1901ec4b49db5cf5365e6ee7fadc0","replica":"local"},"till":{"id":"c7093672dcfd33658a112efba0170312","replica":"local"}},"notes":{},"shared":{},"attaching":[]},"roles":null}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 4, 'answered', '{"at":1798705704.956973,"type":"answered","id":"q_a2b4cb57e2","text":"yes","user":"","message_id":null,"is_settled_elsewhere":false,"groups":null}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 9, 'asked', '{"at":1798705704.983578,"type":"asked","path":"refund/1/clerk","id":"q_b594d5b298","kind":"question","agent":"clerk","text":"Which order?","digest":"","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[],"about":""}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 8, 'finished', '{"at":1798705705.032749,"type":"finished","path":"porter","agent":"porter","digest":"1b94b84dbd3a4f4aafac559ee9e82cd7","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"failure":null,"context_id":"8dba28c7a997ca2f67f8d68bf5452493","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 9, 'decided', '{"at":1798705705.032877,"type":"decided","path":"@1","what":"saved","value":{"greetings":1}}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 10, 'ended', '{"at":1798705705.033025,"type":"ended","status":"completed","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":[],"memory":{"porter":"Hello Zoë"},"thread":{"contexts":{"porter":{"id":"8dba28c7a997ca2f67f8d68bf5452493","replica":"local"}},"notes":{},"shared":{"name":"Zoë","id":9223372036854775809,"greetings":1},"attaching":[]},"roles":{"porter":"author"}}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 16, 'decided', '{"at":1798705705.07379,"type":"decided","path":"","what":"ended by","value":["charge/1/till"]}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 17, 'ended', '{"at":1798705705.073867,"type":"ended","status":"failed","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"gaps":[],"memory":{"porter":"Hello Zoë"},"thread":{"contexts":{"porter":{"id":"8dba28c7a997ca2f67f8d68bf5452493","replica":"local"},"till":{"id":"40507232c0cb908e489357c7c51161a5","replica":"local"}},"notes":{},"shared":{"name":"Zoë","id":9223372036854775809,"greetings":2},"attaching":[]},"roles":null}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 12, 'parked', '{"at":1798705705.110498,"type":"parked","memory":{"porter":"Hello Zoë"}}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 2, 'calling', '{"at":1798705705.123614,"type":"calling","path":"@plan/0/0/porter","agent":"porter","text":"both","digest":"03319945910a4eb9bd6b7ebff4151199","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 3, 'sending', '{"at":1798705705.123876,"type":"sending","path":"@plan/0/0/porter","exchange":0,"message_id":"128ec7a742ecd29373e5acccb742bd47","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 4, 'calling', '{"at":1798705705.124099,"type":"calling","path":"@plan/0/1/till","agent":"till","text":"both","digest":"2adfe807b26f218797d1770208dc456d","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 5, 'sending', '{"at":1798705705.124236,"type":"sending","path":"@plan/0/1/till","exchange":0,"message_id":"bbb63c64418523fdf193a0c8b749a743","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 11, 'decided', '{"at":1798705705.154426,"type":"decided","path":"@0","what":"saved","value":{"greetings":1}}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 12, 'ended', '{"at":1798705705.154591,"type":"ended","status":"completed","reply":{"text":"## porter\n\nHello you\n\n## till\n\nFailed (agent_failed): till: The till is shut.","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":["Step @plan/0 lacks till, which failed."],"memory":{"porter":"Hello you"},"thread":{"contexts":{"porter":{"id":"477c35701cc6cd0c873b7d43dd8cca1c","replica":"local"},"till":{"id":"2236751cc6d48b7e0ef6797d9303dda2","replica":"local"}},"notes":{},"shared":{"greetings":1},"attaching":[]},"roles":{"porter":"request","till":"aside"}}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 7, 'sending', '{"at":1798705705.295229,"type":"sending","path":"fit/0/fitter","exchange":0,"message_id":"b9bdac3c12f65101cbff52955d0e87d6","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_4tijupctrkbs', 1, 'started', '{"type":"pieces","pieces":["lO21OITXPPKZz22Z3D3nUTM5"],"retry_of":null,"files":[{}]}');
INSERT INTO moot.events VALUES ('r_4tijupctrkbs', 2, 'calling', '{"type":"pieces","pieces":["lwoOFOD38CK00lddvA/DLxLN"]}');
INSERT INTO moot.events VALUES ('r_4tijupctrkbs', 3, 'sending', '{"at":1798705705.428051,"type":"sending","path":"clerk","exchange":0,"message_id":"d442cadbc53cadc684aa80aa0f625933","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_h275c7qimk7m', 1, 'started', '{"type":"pieces","pieces":["lYI5TiR8nYDQ5i+vts4OjDxk"],"retry_of":null,"files":[{}]}');
INSERT INTO moot.events VALUES ('r_h275c7qimk7m', 3, 'parked', '{"at":1798705705.50216,"type":"parked","memory":{}}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 1, 'started', '{"at":1798705704.945376,"type":"started","request":{"text":"refund","data":null,"files":[]},"to":"refund","thread":"chat","flows":{"refund":{"sequence":[{"approve":"Go?"},{"call":"clerk"},{"call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 2, 'asked', '{"at":1798705704.950843,"type":"asked","path":"refund/0","id":"q_a2b4cb57e2","kind":"approval","agent":null,"text":"Go?","digest":"52084ac6e0bc0006352ff59b1de4c84e","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[],"about":""}');
INSERT INTO moot.events VALUES ('r_l7n53q4oinqa', 10, 'parked', '{"at":1798705704.984922,"type":"parked","memory":{}}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 2, 'decided', '{"at":1798705704.991554,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 3, 'decided', '{"at":1798705704.991625,"type":"decided","path":"@0","what":"saved","value":{"name":"Zoë","id":9223372036854775809}}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 4, 'decided', '{"at":1798705704.99171,"type":"decided","path":"porter","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_w7zdhyomaka3', 5, 'calling', '{"at":1798705704.991781,"type":"calling","path":"porter","agent":"porter","text":"hello","digest":"1b94b84dbd3a4f4aafac559ee9e82cd7","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 1, 'started', '{"at":1798705705.039746,"type":"started","request":{"text":"charge","data":null,"files":[]},"to":"charge","thread":"account","flows":{"charge":{"sequence":[{"call":"porter"},{"input":"{{ shared.id }}","save":"receipt","call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 2, 'decided', '{"at":1798705705.044629,"type":"decided","path":"","what":"shared before","value":{"name":"Zoë","id":9223372036854775809,"greetings":1}}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 3, 'decided', '{"at":1798705705.044833,"type":"decided","path":"charge/0/porter","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 4, 'calling', '{"at":1798705705.044909,"type":"calling","path":"charge/0/porter","agent":"porter","text":"charge","digest":"8917756c63801e17bf9ce8e3505fa249","shared":true,"context":{"id":"8dba28c7a997ca2f67f8d68bf5452493","replica":"local"},"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 5, 'sending', '{"at":1798705705.045143,"type":"sending","path":"charge/0/porter","exchange":0,"message_id":"a2d8133a5516d6d41c3897b8704103e0","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 1, 'started', '{"at":1798705705.075769,"type":"started","request":{"text":"choose","data":null,"files":[]},"to":"choose","thread":"account","flows":{"choose":{"save":"plan","sequence":[{"call":"porter"},{"question":"Which plan, {{ shared.name }}?","choices":["basic","pro"]}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 2, 'decided', '{"at":1798705705.079769,"type":"decided","path":"","what":"shared before","value":{"name":"Zoë","id":9223372036854775809,"greetings":2}}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 3, 'decided', '{"at":1798705705.079951,"type":"decided","path":"choose/0/porter","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 4, 'calling', '{"at":1798705705.080052,"type":"calling","path":"choose/0/porter","agent":"porter","text":"choose","digest":"6b7f0be278054305c4b31e5f276e053e","shared":true,"context":{"id":"8dba28c7a997ca2f67f8d68bf5452493","replica":"local"},"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_gf5tworexvib', 5, 'sending', '{"at":1798705705.080257,"type":"sending","path":"choose/0/porter","exchange":0,"message_id":"b8e0fe310040c2d2848b17aa7bce884a","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 1, 'started', '{"at":1798705705.118714,"type":"started","request":{"text":"both","data":null,"files":[]},"to":"@plan","thread":"t_hs663xlqohxf","flows":{"@plan":{"steps":[{"agent":"porter","instruction":"","stage":1},{"agent":"till","instruction":"","stage":1}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 1, 'started', '{"at":1798705705.158366,"type":"started","request":{"text":"fit","data":null,"files":[]},"to":"fit","thread":"t_fllljwkivaux","flows":{"fit":{"sequence":[{"worktree":{},"call":"fitter"},{"approve":"Keep it?"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 2, 'decided', '{"at":1798705705.208062,"type":"decided","path":"","what":"uncommitted 4e6c4d76dd3f495f9d1a0e2df5fcca42c79d7d24 06b332250f5874958d7852ebc619bd2244393f37","value":{"base64":"UEFDSwAAAAIAAAAAAp0IgjvYqOq1EK1qx1yCPP0+0x4=","file":null}}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 3, 'decided', '{"at":1798705705.208159,"type":"decided","path":"fit/0","what":"worktree","value":{"snapshot":{"head":"4e6c4d76dd3f495f9d1a0e2df5fcca42c79d7d24","tree":"06b332250f5874958d7852ebc619bd2244393f37"},"start":"06b332250f5874958d7852ebc619bd2244393f37","epoch":0,"setup":[],"setup_timeout":900,"label":"fitter"}}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 8, 'accepted', '{"at":1798705705.309114,"type":"accepted","path":"fit/0/fitter","task_id":"e49436d1f9bdd565742a2de21c2bcf44","context_id":"b5c0a9a6d706ccc25e4b34c7ea549b21"}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 13, 'decided', '{"at":1798705705.375881,"type":"decided","path":"fit/0","what":"worktree closed","value":{"tree":"00e1958a74ec7dfda0b5fecb4eafab4e08d26627","outside":[],"error":null}}');
INSERT INTO moot.events VALUES ('r_4tijupctrkbs', 4, 'accepted', '{"at":1798705705.45605,"type":"accepted","path":"clerk","task_id":"0f938554d0303b7dc27cf1b16240b210","context_id":"fb89044ae5a107022b702c7ab47ce035"}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 11, 'decided', '{"at":1798705705.057785,"type":"decided","path":"charge/1/till","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 12, 'calling', '{"at":1798705705.057858,"type":"calling","path":"charge/1/till","agent":"till","text":"9223372036854775809","digest":"e0233242444b55457848aa27cf89e302","shared":true,"context":null,"approvals":[],"has_request":false,"worktree":null}');
INSERT INTO moot.events VALUES ('r_k2vv6qs6xhw6', 13, 'sending', '{"at":1798705705.058057,"type":"sending","path":"charge/1/till","exchange":0,"message_id":"bf37ebb9d627d4432db40cefd7debeac","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 8, 'finished', '{"at":1798705705.149466,"type":"finished","path":"@plan/0/0/porter","agent":"porter","digest":"03319945910a4eb9bd6b7ebff4151199","reply":{"text":"Hello you","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"failure":null,"context_id":"477c35701cc6cd0c873b7d43dd8cca1c","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 9, 'decided', '{"at":1798705705.149564,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_kzx6oofya33i', 10, 'finished', '{"at":1798705705.151529,"type":"finished","path":"@plan/0/1/till","agent":"till","digest":"2adfe807b26f218797d1770208dc456d","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"2236751cc6d48b7e0ef6797d9303dda2","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 4, 'decided', '{"at":1798705705.27336,"type":"decided","path":"fit/0","what":"worktree made","value":""}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 5, 'decided', '{"at":1798705705.273558,"type":"decided","path":"fit/0/fitter","what":"files before","value":"06b332250f5874958d7852ebc619bd2244393f37"}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 6, 'calling', '{"at":1798705705.277705,"type":"calling","path":"fit/0/fitter","agent":"fitter","text":"fit","digest":"16eb8c38b0bf61d93636dd69f38233fc","shared":false,"context":null,"approvals":[],"has_request":true,"worktree":"fit/0"}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 9, 'decided', '{"at":1798705705.350802,"type":"decided","path":"","what":"diff 06b332250f5874958d7852ebc619bd2244393f37 00e1958a74ec7dfda0b5fecb4eafab4e08d26627","value":{"files":[{"name":"a.txt","lines":[1,1]}],"prefix":"","patch":{"base64":"ZGlmZiAtLWdpdCBhL2EudHh0IGIvYS50eHQKaW5kZXggNTYyNmFiZjBmNzJlNThkN2ExNTMzNjhiYTU3ZGI0YzY3M2MwZTE3MS4uNzZmZmU2ZDQzYjM1OGYyZjM0YTY0ZTYyMDU3OGU1YTJlOGZiMmYxYyAxMDA2NDQKLS0tIGEvYS50eHQKKysrIGIvYS50eHQKQEAgLTEgKzEgQEAKLW9uZQorZml0dGVkCg==","file":null}}}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 10, 'decided', '{"at":1798705705.350921,"type":"decided","path":"fit/0","what":"worktree files","value":{"tree":"00e1958a74ec7dfda0b5fecb4eafab4e08d26627","at":1798705705.350917,"is_restoring":false}}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 11, 'decided', '{"at":1798705705.350954,"type":"decided","path":"fit/0/fitter","what":"files after","value":{"tree":"00e1958a74ec7dfda0b5fecb4eafab4e08d26627","at":1798705705.350917,"is_restoring":false}}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 12, 'finished', '{"at":1798705705.351035,"type":"finished","path":"fit/0/fitter","agent":"fitter","digest":"16eb8c38b0bf61d93636dd69f38233fc","reply":{"text":"Fitted.","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"b5c0a9a6d706ccc25e4b34c7ea549b21","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_46dqn4niutes', 15, 'parked', '{"at":1798705705.388961,"type":"parked","memory":{"fitter":"Fitted.\n\nchanges.patch of step fit/0: 1 file, +1 -1\n- a.txt (+1 -1)"}}');
INSERT INTO moot.events VALUES ('r_4tijupctrkbs', 5, 'finished', '{"type":"pieces","pieces":["l0418X7UZfQ4w52zfj7ZBuEm"]}');
INSERT INTO moot.events VALUES ('r_4tijupctrkbs', 6, 'ended', '{"type":"pieces","pieces":["lIYS4z4dhiz0nbfApnW9tjx7"],"gaps":[]}');
INSERT INTO moot.events VALUES ('r_h275c7qimk7m', 2, 'asked', '{"at":1798705705.499442,"type":"asked","path":"refund/0","id":"q_eb1b484a9b","kind":"approval","agent":null,"text":"Go?","digest":"529270849349e68ae5aa9189a367a0e4","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[],"about":""}');
INSERT INTO moot.format VALUES (7);
INSERT INTO moot.lessons VALUES ('4f23a94cfa05a26c77adebe7a0245b708879d732eed3efe9ef07f5728ed732ff', 1, 0, '{"text":"Zoë''s horoscope","agents":[]}');
INSERT INTO moot.lessons VALUES ('857ec10fae4b5081587971bce0e80638d08c35645a7d53bf2ecd7e9d33c17e42', 2, 0, '{"text":"Stamp this","agents":["clerk"]}');
INSERT INTO moot.lessons VALUES ('0df365ca17669584aa89f3caa4b225bdc360ead00c44e6779df01ee2a68b7779', 4, 0, NULL);
INSERT INTO moot.lessons_revision VALUES (4);
INSERT INTO moot.pieces VALUES ('long', '', 'fVrM33v43IZhM1nN/MynLgr9', 'MCAxIDIgMyA0IDUgNiA3IDggOSAxMCAxMSAxMiAxMyAxNCAxNSAxNiAxNyAxOCAxOSAyMCAyMSAyMiAyMyAyNCAyNSAyNiAyNyAyOCAyOSAzMCAzMSAzMiAzMyAzNCAzNSAzNiAzNyAzOCAzOSA0MCA0MSA0MiA0MyA0NCA0NSA0NiA0NyA0OCA0OSA1MCA1MSA1MiA1MyA1NCA1NSA1NiA1NyA1OCA1OSA2MCA2MSA2MiA2MyA2NCA2NSA2NiA2NyA2OCA2OSA3MCA3MSA3MiA3MyA3NCA3NSA3NiA3NyA3OCA3OSA4MCA4MSA4MiA4MyA4NCA4NSA4NiA4NyA4OCA4OSA5MCA5MSA5MiA5MyA5NCA5NSA5NiA5NyA5OCA5OSAxMDAgMTAxIDEwMiAxMDMgMTA0IDEwNSAxMDYgMTA3IDEwOCAxMDkgMTEwIDExMSAxMTIgMTEzIDExNCAxMTUgMTE2IDExNyAxMTggMTE5IDEyMCAxMjEgMTIyIDEyMyAxMjQgMTI1IDEyNiAxMjcgMTI4IDEyOSAxMzAgMTMxIDEzMiAxMzMgMTM0IDEzNSAxMzYgMTM3IDEzOCAxMzkgMTQwIDE0MSAxNDIgMTQzIDE0NCAxNDUgMTQ2IDE0NyAxNDggMTQ5IDE1MCAxNTEgMTUyIDE1MyAxNTQgMTU1IDE1NiAxNTcgMTU4IDE1OSAxNjAgMTYxIDE2MiAxNjMgMTY0IDE2NSAxNjYgMTY3IDE2OCAxNjkgMTcwIDE3MSAxNzIgMTczIDE3NCAxNzUgMTc2IDE3NyAxNzggMTc5IDE4MCAxODEgMTgyIDE4MyAxODQgMTg1IDE4NiAxODcgMTg4IDE4OSAxOTAgMTkxIDE5MiAxOTMgMTk0IDE5NSAxOTYgMTk3IDE5OCAxOTkgMjAwIDIwMSAyMDIgMjAzIDIwNCAyMDUgMjA2IDIwNyAyMDggMjA5IDIxMCAyMTEgMjEyIDIxMyAyMTQgMjE1IDIxNiAyMTcgMjE4IDIxOSAyMjAgMjIxIDIyMiAyMjMgMjI0IDIyNSAyMjYgMjI3IDIyOCAyMjkgMjMwIDIzMSAyMzIgMjMzIDIzNCAyMzUgMjM2IDIzNyAyMzggMjM5IDI0MCAyNDEgMjQyIDI0MyAyNDQgMjQ1IDI0NiAyNDcgMjQ4IDI0OSAyNTAgMjUxIDI1MiAyNTMgMjU0IDI1NSAyNTYgMjU3IDI1OCAyNTkgMjYwIDI2MSAyNjIgMjYzIDI2NCAyNjUgMjY2IDI2NyAyNjggMjY5IDI3MCAyNzEgMjcyIDI3MyAyNzQgMjc1IDI3NiAyNzcgMjc4IDI3OSAyODAgMjgxIDI4MiAyODMgMjg0IDI4NSAyODYgMjg3IDI4OCAyODkgMjkwIDI5MSAyOTIgMjkzIDI5NCAyOTUgMjk2IDI5NyAyOTggMjk5IDMwMCAzMDEgMzAyIDMwMyAzMDQgMzA1IDMwNiAzMDcgMzA4IDMwOSAzMTAgMzExIDMxMiAzMTMgMzE0IDMxNSAzMTYgMzE3IDMxOCAzMTkgMzIwIDMyMSAzMjIgMzIzIDMyNCAzMjUgMzI2IDMyNyAzMjggMzI5IDMzMCAzMzEgMzMyIDMzMyAzMzQgMzM1IDMzNiAzMzcgMzM4IDMzOSAzNDAgMzQxIDM0MiAzNDMgMzQ0IDM0NSAzNDYgMzQ3IDM0OCAzNDkgMzUwIDM1MSAzNTIgMzUzIDM1NCAzNTUgMzU2IDM1NyAzNTggMzU5IDM2MCAzNjEgMzYyIDM2MyAzNjQgMzY1IDM2NiAzNjcgMzY4IDM2OSAzNzAgMzcxIDM3MiAzNzMgMzc0IDM3NSAzNzYgMzc3IDM3OCAzNzkgMzgwIDM4MSAzODIgMzgzIDM4NCAzODUgMzg2IDM4NyAzODggMzg5IDM5MCAzOTEgMzkyIDM5MyAzOTQgMzk1IDM5NiAzOTcgMzk4IDM5OSA0MDAgNDAxIDQwMiA0MDMgNDA0IDQwNSA0MDYgNDA3IDQwOCA0MDkgNDEwIDQxMSA0MTIgNDEzIDQxNCA0MTUgNDE2IDQxNyA0MTggNDE5IDQyMCA0MjEgNDIyIDQyMyA0MjQgNDI1IDQyNiA0MjcgNDI4IDQyOSA0MzAgNDMxIDQzMiA0MzMgNDM0IDQzNSA0MzYgNDM3IDQzOCA0MzkgNDQwIDQ0MSA0NDIgNDQzIDQ0NCA0NDUgNDQ2IDQ0NyA0NDggNDQ5IDQ1MCA0NTEgNDUyIDQ1MyA0NTQgNDU1IDQ1NiA0NTcgNDU4IDQ1OSA0NjAgNDYxIDQ2MiA0NjMgNDY0IDQ2NSA0NjYgNDY3IDQ2OCA0NjkgNDcwIDQ3MSA0NzIgNDczIDQ3NCA0NzUgNDc2IDQ3NyA0NzggNDc5IDQ4MCA0ODEgNDgyIDQ4MyA0ODQgNDg1IDQ4NiA0ODcgNDg4IDQ4OSA0OTAgNDkxIDQ5MiA0OTMgNDk0IDQ5NSA0OTYgNDk3IDQ5OCA0OTkgNTAwIDUwMSA1MDIgNTAzIDUwNCA1MDUgNTA2IDUwNyA1MDggNTA5IDUxMCA1MTEgNTEyIDUxMyA1MTQgNTE1IDUxNiA1MTcgNTE4IDUxOSA1MjAgNTIxIDUyMiA1MjMgNTI0IDUyNSA1MjYgNTI3IDUyOCA1MjkgNTMwIDUzMSA1MzIgNTMzIDUzNCA1MzUgNTM2IDUzNyA1MzggNTM5IDU0MCA1NDEgNTQyIDU0MyA1NDQgNTQ1IDU0NiA1NDcgNTQ4IDU0OSA1NTAgNTUxIDU1MiA1NTMgNTU0IDU1NSA1NTYgNTU3IDU1OCA1NTkgNTYwIDU2MSA1NjIgNTYzIDU2NCA1NjUgNTY2IDU2NyA1NjggNTY5IDU3MCA1NzEgNTcyIDU3MyA1NzQgNTc1IDU3NiA1NzcgNTc4IDU3OSA1ODAgNTgxIDU4MiA1ODMgNTg0IDU4NSA1ODYgNTg3IDU4OCA1ODkgNTkwIDU5MSA1OTIgNTkzIDU5NCA1OTUgNTk2IDU5NyA1OTggNTk5IDYwMCA2MDEgNjAyIDYwMyA2MDQgNjA1IDYwNiA2MDcgNjA4IDYwOSA2MTAgNjExIDYxMiA2MTMgNjE0IDYxNSA2MTYgNjE3IDYxOCA2MTkgNjIwIDYyMSA2MjIgNjIzIDYyNCA2MjUgNjI2IDYyNyA2MjggNjI5IDYzMCA2MzEgNjMyIDYzMyA2MzQgNjM1IDYzNiA2MzcgNjM4IDYzOSA2NDAgNjQxIDY0MiA2NDMgNjQ0IDY0NSA2NDYgNjQ3IDY0OCA2NDkgNjUwIDY1MSA2NTIgNjUzIDY1NCA2NTUgNjU2IDY1NyA2NTggNjU5IDY2MCA2NjEgNjYyIDY2MyA2NjQgNjY1IDY2NiA2NjcgNjY4IDY2OSA2NzAgNjcxIDY3MiA2NzMgNjc0IDY3NSA2NzYgNjc3IDY3OCA2NzkgNjgwIDY4MSA2ODIgNjgzIDY4NCA2ODUgNjg2IDY4NyA2ODggNjg5IDY5MCA2OTEgNjkyIDY5MyA2OTQgNjk1IDY5NiA2OTcgNjk4IDY5OSA3MDAgNzAxIDcwMiA3MDMgNzA0IDcwNSA3MDYgNzA3IDcwOCA3MDkgNzEwIDcxMSA3MTIgNzEzIDcxNCA3MTUgNzE2IDcxNyA3MTggNzE5IDcyMCA3MjEgNzIyIDcyMyA3MjQgNzI1IDcyNiA3MjcgNzI4IDcyOSA3MzAgNzMxIDczMiA3MzMgNzM0IDczNSA3MzYgNzM3IDczOCA3MzkgNzQwIDc0MSA3NDIgNzQzIDc0NCA3NDUgNzQ2IDc0NyA3NDggNzQ5IDc1MCA3NTEgNzUyIDc1MyA3NTQgNzU1IDc1NiA3NTcgNzU4IDc1OSA3NjAgNzYxIDc2MiA3NjMgNzY0IDc2NSA3NjYgNzY3IDc2OCA3NjkgNzcwIDc3MSA3NzIgNzczIDc3NCA3NzUgNzc2IDc3NyA3NzggNzc5IDc4MCA3ODEgNzgyIDc4MyA3ODQgNzg1IDc4NiA3ODcgNzg4IDc4OSA3OTAgNzkxIDc5MiA3OTMgNzk0IDc5NSA3OTYgNzk3IDc5OCA3OTkgODAwIDgwMSA4MDIgODAzIDgwNCA4MDUgODA2IDgwNyA4MDggODA5IDgxMCA4MTEgODEyIDgxMyA4MTQgODE1IDgxNiA4MTcgODE4IDgxOSA4MjAgODIxIDgyMiA4MjMgODI0IDgyNSA4MjYgODI3IDgyOCA4MjkgODMwIDgzMSA4MzIgODMzIDgzNCA4MzUgODM2IDgzNyA4MzggODM5IDg0MCA4NDEgODQyIDg0MyA4NDQgODQ1IDg0NiA4NDcgODQ4IDg0OSA4NTAgODUxIDg1MiA4NTMgODU0IDg1NSA4NTYgODU3IDg1OCA4NTkgODYwIDg2MSA4NjIgODYzIDg2NCA4NjUgODY2IDg2NyA4NjggODY5IDg3MCA4NzEgODcyIDg3MyA4NzQgODc1IDg3NiA4NzcgODc4IDg3OSA4ODAgODgxIDg4MiA4ODMgODg0IDg4NSA4ODYgODg3IDg4OCA4ODkgODkwIDg5MSA4OTIgODkzIDg5NCA4OTUgODk2IDg5NyA4OTggODk5IDkwMCA5MDEgOTAyIDkwMyA5MDQgOTA1IDkwNiA5MDcgOTA4IDkwOSA5MTAgOTExIDkxMiA5MTMgOTE0IDkxNSA5MTYgOTE3IDkxOCA5MTkgOTIwIDkyMSA5MjIgOTIzIDkyNCA5MjUgOTI2IDkyNyA5MjggOTI5IDkzMCA5MzEgOTMyIDkzMyA5MzQgOTM1IDkzNiA5MzcgOTM4IDkzOSA5NDAgOTQxIDk0MiA5NDMgOTQ0IDk0NSA5NDYgOTQ3IDk0OCA5NDkgOTUwIDk1MSA5NTIgOTUzIDk1NCA5NTUgOTU2IDk1NyA5NTggOTU5IDk2MCA5NjEgOTYyIDk2MyA5NjQgOTY1IDk2NiA5NjcgOTY4IDk2OSA5NzAgOTcxIDk3MiA5NzMgOTc0IDk3NSA5NzYgOTc3IDk3OCA5NzkgOTgwIDk4MSA5ODIgOTgzIDk4NCA5ODUgOTg2IDk4NyA5ODggOTg5IDk5MCA5OTEgOTkyIDk5MyA5OTQgOTk1IDk5NiA5OTcgOTk4IDk5OSAxMDAwIDEwMDEgMTAwMiAxMDAzIDEwMDQgMTAwNSAxMDA2IDEwMDcgMTAwOCAxMDA5IDEwMTAgMTAxMSAxMDEyIDEwMTMgMTAxNCAxMDE1IDEwMTYgMTAxNyAxMDE4IDEwMTkgMTAyMCAxMDIxIDEwMjIgMTAyMyAxMDI0IDEwMjUgMTAyNiAxMDI3IDEwMjggMTAyOSAxMDMwIDEwMzEgMTAzMiAxMDMzIDEwMzQgMTAzNSAxMDM2IDEwMzcgMTAzOCAxMDM5IDEwNDAgMTA0MSAxMDQyIDEwNDMgMTA0NCAxMDQ1IDEwNDYgMTA0NyAxMDQ4IDEwNDkgMTA1MCAxMDUxIDEwNTIgMTA1MyAxMDU0IDEwNTUgMTA1NiAxMDU3IDEwNTggMTA1OSAxMDYwIDEwNjEgMTA2MiAxMDYzIDEwNjQgMTA2NSAxMDY2IDEwNjcgMTA2OCAxMDY5IDEwNzAgMTA3MSAxMDcyIDEwNzMgMTA3NCAxMDc1IDEwNzYgMTA3NyAxMDc4IDEwNzkgMTA4MCAxMDgxIDEwODIgMTA4MyAxMDg0IDEwODUgMTA4NiAxMDg3IDEwODggMTA4OSAxMDkwIDEwOTEgMTA5MiAxMDkzIDEwOTQgMTA5NSAxMDk2IDEwOTcgMTA5OCAxMDk5IDExMDAgMTEwMSAxMTAyIDExMDMgMTEwNCAxMTA1IDExMDYgMTEwNyAxMTA4IDExMDkgMTExMCAxMTExIDExMTIgMTExMyAxMTE0IDExMTUgMTExNiAxMTE3IDExMTggMTExOSAxMTIwIDExMjEgMTEyMiAxMTIzIDExMjQgMTEyNSAxMTI2IDExMjcgMTEyOCAxMTI5IDExMzAgMTEzMSAxMTMyIDExMzMgMTEzNCAxMTM1IDExMzYgMTEzNyAxMTM4IDExMzkgMTE0MCAxMTQxIDExNDIgMTE0MyAxMTQ0IDExNDUgMTE0NiAxMTQ3IDExNDggMTE0OSAxMTUwIDExNTEgMTE1MiAxMTUzIDExNTQgMTE1NSAxMTU2IDExNTcgMTE1OCAxMTU5IDExNjAgMTE2MSAxMTYyIDExNjMgMTE2NCAxMTY1IDExNjYgMTE2NyAxMTY4IDExNjkgMTE3MCAxMTcxIDExNzIgMTE3MyAxMTc0IDExNzUgMTE3NiAxMTc3IDExNzggMTE3OSAxMTgwIDExODEgMTE4MiAxMTgzIDExODQgMTE4NSAxMTg2IDExODcgMTE4OCAxMTg5IDExOTAgMTE5MSAxMTkyIDExOTMgMTE5NCAxMTk1IDExOTYgMTE5NyAxMTk4IDExOTkgMTIwMCAxMjAxIDEyMDIgMTIwMyAxMjA0IDEyMDUgMTIwNiAxMjA3IDEyMDggMTIwOSAxMjEwIDEyMTEgMTIxMiAxMjEzIDEyMTQgMTIxNSAxMjE2IDEyMTcgMTIxOCAxMjE5IDEyMjAgMTIyMSAxMjIyIDEyMjMgMTIyNCAxMjI1IDEyMjYgMTIyNyAxMjI4IDEyMjkgMTIzMCAxMjMxIDEyMzIgMTIzMyAxMjM0IDEyMzUgMTIzNiAxMjM3IDEyMzggMTIzOSAxMjQwIDEyNDEgMTI0MiAxMjQzIDEyNDQgMTI0NSAxMjQ2IDEyNDcgMTI0OCAxMjQ5IDEyNTAgMTI1MSAxMjUyIDEyNTMgMTI1NCAxMjU1IDEyNTYgMTI1NyAxMjU4IDEyNTkgMTI2MCAxMjYxIDEyNjIgMTI2MyAxMjY0IDEyNjUgMTI2NiAxMjY3IDEyNjggMTI2OSAxMjcwIDEyNzEgMTI3MiAxMjczIDEyNzQgMTI3NSAxMjc2IDEyNzcgMTI3OCAxMjc5IDEyODAgMTI4MSAxMjgyIDEyODMgMTI4NCAxMjg1IDEyODYgMTI4NyAxMjg4IDEyODkgMTI5MCAxMjkxIDEyOTIgMTI5MyAxMjk0IDEyOTUgMTI5NiAxMjk3IDEyOTggMTI5OSAxMzAwIDEzMDEgMTMwMiAxMzAzIDEzMDQgMTMwNSAxMzA2IDEzMDcgMTMwOCAxMzA5IDEzMTAgMTMxMSAxMzEyIDEzMTMgMTMxNCAxMzE1IDEzMTYgMTMxNyAxMzE4IDEzMTkgMTMyMCAxMzIxIDEzMjIgMTMyMyAxMzI0IDEzMjUgMTMyNiAxMzI3IDEzMjggMTMyOSAxMzMwIDEzMzEgMTMzMiAxMzMzIDEzMzQgMTMzNSAxMzM2IDEzMzcgMTMzOCAxMzM5IDEzNDAgMTM0MSAxMzQyIDEzNDMgMTM0NCAxMzQ1IDEzNDYgMTM0NyAxMzQ4IDEzNDkgMTM1MCAxMzUxIDEzNTIgMTM1MyAxMzU0IDEzNTUgMTM1NiAxMzU3IDEzNTggMTM1OSAxMzYwIDEzNjEgMTM2MiAxMzYzIDEzNjQgMTM2NSAxMzY2IDEzNjcgMTM2OCAxMzY5IDEzNzAgMTM3MSAxMzcyIDEzNzMgMTM3NCAxMzc1IDEzNzYgMTM3NyAxMzc4IDEzNzkgMTM4MCAxMzgxIDEzODIgMTM4MyAxMzg0IDEzODUgMTM4NiAxMzg3IDEzODggMTM4OSAxMzkwIDEzOTEgMTM5MiAxMzkzIDEzOTQgMTM5NSAxMzk2IDEzOTcgMTM5OCAxMzk5IDE0MDAgMTQwMSAxNDAyIDE0MDMgMTQwNCAxNDA1IDE0MDYgMTQwNyAxNDA4IDE0MDkgMTQxMCAxNDExIDE0MTIgMTQxMyAxNDE0IDE0MTUgMTQxNiAxNDE3IDE0MTggMTQxOSAxNDIwIDE0MjEgMTQyMiAxNDIzIDE0MjQgMTQyNSAxNDI2IDE0MjcgMTQyOCAxNDI5IDE0MzAgMTQzMSAxNDMyIDE0MzMgMTQzNCAxNDM1IDE0MzYgMTQzNyAxNDM4IDE0MzkgMTQ0MCAxNDQxIDE0NDIgMTQ0MyAxNDQ0IDE0NDUgMTQ0NiAxNDQ3IDE0NDggMTQ0OSAxNDUwIDE0NTEgMTQ1MiAxNDUzIDE0NTQgMTQ1NSAxNDU2IDE0NTcgMTQ1OCAxNDU5IDE0NjAgMTQ2MSAxNDYyIDE0NjMgMTQ2NCAxNDY1IDE0NjYgMTQ2NyAxNDY4IDE0NjkgMTQ3MCAxNDcxIDE0NzIgMTQ3MyAxNDc0IDE0NzUgMTQ3NiAxNDc3IDE0NzggMTQ3OSAxNDgwIDE0ODEgMTQ4MiAxNDgzIDE0ODQgMTQ4NSAxNDg2IDE0ODcgMTQ4OCAxNDg5IDE0OTAgMTQ5MSAxNDkyIDE0OTMgMTQ5NCAxNDk1IDE0OTYgMTQ5NyAxNDk4IDE0OTkgMTUwMCAxNTAxIDE1MDIgMTUwMyAxNTA0IDE1MDUgMTUwNiAxNTA3IDE1MDggMTUwOSAxNTEwIDE1MTEgMTUxMiAxNTEzIDE1MTQgMTUxNSAxNTE2IDE1MTcgMTUxOCAxNTE5IDE1MjAgMTUyMSAxNTIyIDE1MjMgMTUyNCAxNTI1IDE1MjYgMTUyNyAxNTI4IDE1MjkgMTUzMCAxNTMxIDE1MzIgMTUzMyAxNTM0IDE1MzUgMTUzNiAxNTM3IDE1MzggMTUzOSAxNTQwIDE1NDEgMTU0MiAxNTQzIDE1NDQgMTU0NSAxNTQ2IDE1NDcgMTU0OCAxNTQ5IDE1NTAgMTU1MSAxNTUyIDE1NTMgMTU1NCAxNTU1IDE1NTYgMTU1NyAxNTU4IDE1NTkgMTU2MCAxNTYxIDE1NjIgMTU2MyAxNTY0IDE1NjUgMTU2NiAxNTY3IDE1NjggMTU2OSAxNTcwIDE1NzEgMTU3MiAxNTczIDE1NzQgMTU3NSAxNTc2IDE1NzcgMTU3OCAxNTc5IDE1ODAgMTU4MSAxNTgyIDE1ODMgMTU4NCAxNTg1IDE1ODYgMTU4NyAxNTg4IDE1ODkgMTU5MCAxNTkxIDE1OTIgMTU5MyAxNTk0IDE1OTUgMTU5NiAxNTk3IDE1OTggMTU5OQ==');
INSERT INTO moot.pieces VALUES ('long', '', 'lO21OITXPPKZz22Z3D3nUTM5', '["tLdtxdV5yGpw7wbxPAf6y5rW","tcrQdS5XkLpf2vYy/DzzoMrT","tzVQzTuQIS4x3blDYDtPiBmk","t2YrKF4V/n29KeOJnjMZ7nhM","t6DQFd4qqz++OxhaZmVxs57P","tq0HAP0ZwyYXWrJjtuixRxjL","tOw5RhoNnXc3kCPddn+NPFws","tKtxQuDcFEncy52XZNAbFl9O","fVrM33v43IZhM1nN/MynLgr9","tU/tHSYkxH3/ZBQkdlGuAZDH"]');
INSERT INTO moot.pieces VALUES ('long', '', 't2YrKF4V/n29KeOJnjMZ7nhM', ' 536 Zoë 537 Zoë 538 Zoë 539 Zoë 540 Zoë 541 Zoë 542 Zoë 543 Zoë 544 Zoë 545 Zoë 546 Zoë 547 Zoë 548 Zoë 549 Zoë 550 Zoë 551 Zoë 552 Zoë 553 Zoë 554 Zoë 555 Zoë 556 Zoë 557 Zoë 558 Zoë 559 Zoë 560 Zoë 561 Zoë 562 Zoë 563 Zoë 564 Zoë 565 Zoë 566 Zoë 567 Zoë 568 Zoë 569 Zoë 570 Zoë 571 Zoë 572 Zoë 573 Zoë 574 Zoë 575 Zoë 576 Zoë 577 Zoë 578 Zoë 579 Zoë 580 Zoë 581 Zoë 582 Zoë 583 Zoë 584 Zoë 585 Zoë 586 Zoë 587 Zoë 588 Zoë 589 Zoë 590 Zoë 591 Zoë 592 Zoë 593 Zoë 594 Zoë 595 Zoë 596 Zoë 597 Zoë 598 Zoë 599 Zoë 600 Zoë 601 Zoë 602 Zoë 603 Zoë 604 Zoë 605 Zoë 606 Zoë 607 Zoë 608 Zoë 609 Zoë 610 Zoë 611 Zoë 612 Zoë 613 Zoë 614 Zoë 615 Zoë 616 Zoë 617 Zoë 618 Zoë 619 Zoë 620 Zoë 621 Zoë 622 Zoë 623 Zoë 624 Zoë 625 Zoë 626 Zoë 627 Zoë 628 Zoë 629 Zoë 630 Zoë 631 Zoë 632 Zoë 633 Zoë 634 Zoë 635 Zoë 636 Zoë 637 Zoë 638 Zoë 639 Zoë 640 Zoë 641 Zoë 642 Zoë 643 Zoë 644 Zoë 645 Zoë 646 Zoë 647 Zoë 648 Zoë 649 Zoë 650 Zoë 651 Zoë 652 Zoë 653 Zoë 654 Zoë 655 Zoë 656 Zoë 657 Zoë 658 Zoë 659 Zoë 660 Zoë 661 Zoë 662 Zoë 663 Zoë 664 Zoë 665 Zoë 666 Zoë 667 Zoë 668 Zoë 669 Zoë 670 Zoë 671 Zoë 672 Zoë 673 Zoë 674 Zoë 675 Zoë 676 Zoë 677 Zoë 678 Zoë 679 Zoë 680 Zoë 681 Zoë 682 Zoë 683 Zoë 684 Zoë 685 Zoë 686 Zoë 687 Zoë 688 Zoë 689 Zoë 690 Zoë 691 Zoë 692 Zoë 693 Zoë 694 Zoë 695 Zoë 696 Zoë 697 Zoë 698 Zoë 699 Zoë 700 Zoë 701 Zoë 702 Zoë 703 Zoë 704 Zoë 705 Zoë 706 Zoë 707 Zoë 708 Zoë 709 Zoë 710 Zoë 711 Zoë 712 Zoë 713 Zoë 714 Zoë 715 Zoë 716 Zoë 717 Zoë 718 Zoë 719 Zoë 720 Zoë 721 Zoë 722 Zoë 723 Zoë 724 Zoë 725 Zoë 726 Zoë 727 Zoë 728 Zoë 729 Zoë 730 Zoë 731 Zoë 732 Zoë 733 Zoë 734 Zoë 735 Zoë 736 Zoë 737 Zoë 738 Zoë 739 Zoë 740 Zoë 741 Zoë 742 Zoë 743 Zoë 744 Zoë 745 Zoë 746 Zoë 747 Zoë 748 Zoë 749 Zoë 750 Zoë 751 Zoë 752 Zoë 753 Zoë 754 Zoë 755 Zoë 756 Zoë 757 Zoë 758 Zoë 759 Zoë 760 Zoë 761 Zoë 762 Zoë 763 Zoë 764 Zoë 765 Zoë 766 Zoë 767 Zoë 768 Zoë 769 Zoë 770 Zoë 771 Zoë 772 Zoë 773 Zoë 774 Zoë 775 Zoë 776 Zoë 777 Zoë 778 Zoë 779 Zoë 780 Zoë 781 Zoë 782 Zoë 783 Zoë 784 Zoë 785 Zoë 786 Zoë 787 Zoë 788 Zoë 789 Zoë 790 Zoë 791 Zoë 792 Zoë 793 Zoë 794 Zoë 795');
INSERT INTO moot.pieces VALUES ('long', '', 't6DQFd4qqz++OxhaZmVxs57P', ' Zoë 796 Zoë 797 Zoë 798 Zoë 799 Zoë 800 Zoë 801 Zoë 802 Zoë 803 Zoë 804 Zoë 805 Zoë 806 Zoë 807 Zoë 808 Zoë 809 Zoë 810 Zoë 811 Zoë 812 Zoë 813 Zoë 814 Zoë 815 Zoë 816 Zoë 817 Zoë 818 Zoë 819 Zoë 820 Zoë 821 Zoë 822 Zoë 823 Zoë 824 Zoë 825 Zoë 826 Zoë 827 Zoë 828 Zoë 829 Zoë 830 Zoë 831 Zoë 832 Zoë 833 Zoë 834 Zoë 835 Zoë 836 Zoë 837 Zoë 838 Zoë 839 Zoë 840 Zoë 841 Zoë 842 Zoë 843 Zoë 844 Zoë 845 Zoë 846 Zoë 847 Zoë 848 Zoë 849 Zoë 850 Zoë 851 Zoë 852 Zoë 853 Zoë 854 Zoë 855 Zoë 856 Zoë 857 Zoë 858 Zoë 859 Zoë 860 Zoë 861 Zoë 862 Zoë 863 Zoë 864 Zoë 865 Zoë 866 Zoë 867 Zoë 868 Zoë 869 Zoë 870 Zoë 871 Zoë 872 Zoë 873 Zoë 874 Zoë 875 Zoë 876 Zoë 877 Zoë 878 Zoë 879 Zoë 880 Zoë 881 Zoë 882 Zoë 883 Zoë 884 Zoë 885 Zoë 886 Zoë 887 Zoë 888 Zoë 889 Zoë 890 Zoë 891 Zoë 892 Zoë 893 Zoë 894 Zoë 895 Zoë 896 Zoë 897 Zoë 898 Zoë 899 Zoë 900 Zoë 901 Zoë 902 Zoë 903 Zoë 904 Zoë 905 Zoë 906 Zoë 907 Zoë 908 Zoë 909 Zoë 910 Zoë 911 Zoë 91');
INSERT INTO moot.pieces VALUES ('long', '', 'tKtxQuDcFEncy52XZNAbFl9O', '08 Zoë 1109 Zoë 1110 Zoë 1111 Zoë 1112 Zoë 1113 Zoë 1114 Zoë 1115 Zoë 1116 Zoë 1117 Zoë 1118 Zoë 1119 Zoë 1120 Zoë 1121 Zoë 1122 Zoë 1123 Zoë 1124 Zoë 1125 Zoë 1126 Zoë 1127 Zoë 1128 Zoë 1129 Zoë 1130 Zoë 1131 Zoë 1132 Zoë 1133 Zoë 1134 Zoë 1135 Zoë 1136 Zoë 1137 Zoë 1138 Zoë 1139 Zoë 1140 Zoë 1141 Zoë 1142 Zoë 1143 Zoë 1144 Zoë 1145 Zoë 1146 Zoë 1147 Zoë 1148 Zoë 1149 Zoë 1150 Zoë 1151 Zoë 1152 Zoë 1153 Zoë 1154 Zoë 1155 Zoë 1156 Zoë 1157 Zoë 1158 Zoë 1159 Zoë 1160 Zoë 1161 Zoë 1162 Zoë 1163 Zoë 1164 Zoë 1165 Zoë 1166 Zoë 1167 Zoë 1168 Zoë 1169 Zoë 1170 Zoë 1171 Zoë 1172 Zoë 1173 Zoë 1174 Zoë 1175 Zoë 1176 Zoë 1177 Zoë 1178 Zoë 1179 Zoë 1180 Zoë 1181 Zoë 1182 Zoë 1183 Zoë 1184 Zoë 1185 Zoë 1186 Zoë 1187 Zoë 1188 Zoë 1189 Zoë 1190 Zoë 1191 Zoë 1192 Zoë 1193 Zoë 1194 Zoë 1195 Zoë 1196 Zoë 1197 Zoë 1198 Zoë 1199","data":null,"files":[{"name":"counts.txt","media_type":"text/plain","uri":"data:text/plain;base64,');
INSERT INTO moot.pieces VALUES ('long', '', 'tLdtxdV5yGpw7wbxPAf6y5rW', '{"at":1798705705.411772,"type":"started","request":{"text":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zo');
INSERT INTO moot.pieces VALUES ('long', '', 'tOw5RhoNnXc3kCPddn+NPFws', 'Zoë 1032 Zoë 1033 Zoë 1034 Zoë 1035 Zoë 1036 Zoë 1037 Zoë 1038 Zoë 1039 Zoë 1040 Zoë 1041 Zoë 1042 Zoë 1043 Zoë 1044 Zoë 1045 Zoë 1046 Zoë 1047 Zoë 1048 Zoë 1049 Zoë 1050 Zoë 1051 Zoë 1052 Zoë 1053 Zoë 1054 Zoë 1055 Zoë 1056 Zoë 1057 Zoë 1058 Zoë 1059 Zoë 1060 Zoë 1061 Zoë 1062 Zoë 1063 Zoë 1064 Zoë 1065 Zoë 1066 Zoë 1067 Zoë 1068 Zoë 1069 Zoë 1070 Zoë 1071 Zoë 1072 Zoë 1073 Zoë 1074 Zoë 1075 Zoë 1076 Zoë 1077 Zoë 1078 Zoë 1079 Zoë 1080 Zoë 1081 Zoë 1082 Zoë 1083 Zoë 1084 Zoë 1085 Zoë 1086 Zoë 1087 Zoë 1088 Zoë 1089 Zoë 1090 Zoë 1091 Zoë 1092 Zoë 1093 Zoë 1094 Zoë 1095 Zoë 1096 Zoë 1097 Zoë 1098 Zoë 1099 Zoë 1100 Zoë 1101 Zoë 1102 Zoë 1103 Zoë 1104 Zoë 1105 Zoë 1106 Zoë 1107 Zoë 11');
INSERT INTO moot.pieces VALUES ('long', '', 'tU/tHSYkxH3/ZBQkdlGuAZDH', '"}]},"to":"clerk","thread":"long","flows":{},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.pieces VALUES ('long', '', 'tcrQdS5XkLpf2vYy/DzzoMrT', 'ë 154 Zoë 155 Zoë 156 Zoë 157 Zoë 158 Zoë 159 Zoë 160 Zoë 161 Zoë 162 Zoë 163 Zoë 164 Zoë 165 Zoë 166 Zoë 167 Zoë 168 Zoë 169 Zoë 170 Zoë 171 Zoë 172 Zoë 173 Zoë 174 Zoë 175 Zoë 176 Zoë 177 Zoë 178 Zoë 179 Zoë 180 Zoë 181 Zoë 182 Zoë 183 Zoë 184 Zoë 185 Zoë 186 Zoë 187 Zoë 188 Zoë 189 Zoë 190 Zoë 191 Zoë 192 Zoë 193 Zoë 194 Zoë 195 Zoë 196 Zoë 197 Zoë 198 Zoë 199 Zoë 200 Zoë 201 Zoë 202 Zoë 203 Zoë 204 Zoë 205 Zoë 206 Zoë 207 Zoë 208 Zoë 209 Zoë 210 Zoë 211 Zoë 212 Zoë 213 Zoë 214 Zoë 215 Zoë 216 Zoë 217 Zoë 218 Zoë 219 Zoë 220 Zoë 221 Zoë 222 Zoë 223 Zoë 224 Zoë 225 Zoë 226 Zoë 227 Zoë 228 Zoë 229 Zoë 230 Zoë 231 Zoë 232 Zoë 233 Zoë 234 Zoë 235 Zoë 236 Zoë 237 Zoë 238 Zoë 239 Zoë 240 Zoë 241 Zoë 242 Zoë 243 Zoë 244 Zoë 245 Zoë 246 Zoë 247 Zoë 248 Zoë 249 Zoë 250 Zoë 251 Zoë 252 Zoë 253 Zoë 254 Zoë 255 Zoë 256 Zoë 257 Zoë 258 Zoë 259 Zoë 260 Zoë 261 Zoë 262 Zoë 263 Zoë 264 Zoë 265 Zoë 266 Zoë 267 Zoë 268 Zoë 269 Zoë 270 Zoë 271 Zoë 272 Zoë 273 Zoë 274 Zoë 275 Zoë 276 Zoë 277 Zoë 278 Zoë 279 Zoë 280 Zoë 281 Zoë 282 Zoë 283 Zoë 284 Zoë 285 Zoë 286 Zoë 287 Zoë 288 Zoë 289 Zoë 290 Zoë 291 Zoë 292 Zoë 293 Zoë 294 Zoë 295 Zoë 296 Zoë 297 Zoë 298 Zoë 299 Zoë 300 Zoë 301 Zoë 302 Zoë 303 Zoë 304 Zoë 305 Zoë 306 Zoë 307 Zoë 308 Zoë 309 Zoë 310 Zoë 311 Zoë 312 Zoë 313 Zoë 314 Zoë 315 Zoë 316 Zoë 317 Zoë 318 Zoë 319 Zoë 320 Zoë 321 Zoë 322 Zoë 323 Zoë 324 Zoë 325 Zoë 326 Zoë 327 Zoë 328 Zoë 329 Zoë 330 Zoë 331 Zoë 332 Zoë 333 Zoë 334 Zoë 335 Zoë 336 Zoë 337 Zoë 338 Zoë 339 Zoë 340 Zoë 341 Zoë 342 Zoë 343 Zoë 344 Zoë 345 Zoë 346 Zoë 347 Zoë 348 Zoë 349 Zoë 350 Zoë 351 Zoë 352 Zoë 353 Zoë 354 Zoë 355 Zoë 356 Zoë 357 Zoë');
INSERT INTO moot.pieces VALUES ('long', '', 'tq0HAP0ZwyYXWrJjtuixRxjL', '2 Zoë 913 Zoë 914 Zoë 915 Zoë 916 Zoë 917 Zoë 918 Zoë 919 Zoë 920 Zoë 921 Zoë 922 Zoë 923 Zoë 924 Zoë 925 Zoë 926 Zoë 927 Zoë 928 Zoë 929 Zoë 930 Zoë 931 Zoë 932 Zoë 933 Zoë 934 Zoë 935 Zoë 936 Zoë 937 Zoë 938 Zoë 939 Zoë 940 Zoë 941 Zoë 942 Zoë 943 Zoë 944 Zoë 945 Zoë 946 Zoë 947 Zoë 948 Zoë 949 Zoë 950 Zoë 951 Zoë 952 Zoë 953 Zoë 954 Zoë 955 Zoë 956 Zoë 957 Zoë 958 Zoë 959 Zoë 960 Zoë 961 Zoë 962 Zoë 963 Zoë 964 Zoë 965 Zoë 966 Zoë 967 Zoë 968 Zoë 969 Zoë 970 Zoë 971 Zoë 972 Zoë 973 Zoë 974 Zoë 975 Zoë 976 Zoë 977 Zoë 978 Zoë 979 Zoë 980 Zoë 981 Zoë 982 Zoë 983 Zoë 984 Zoë 985 Zoë 986 Zoë 987 Zoë 988 Zoë 989 Zoë 990 Zoë 991 Zoë 992 Zoë 993 Zoë 994 Zoë 995 Zoë 996 Zoë 997 Zoë 998 Zoë 999 Zoë 1000 Zoë 1001 Zoë 1002 Zoë 1003 Zoë 1004 Zoë 1005 Zoë 1006 Zoë 1007 Zoë 1008 Zoë 1009 Zoë 1010 Zoë 1011 Zoë 1012 Zoë 1013 Zoë 1014 Zoë 1015 Zoë 1016 Zoë 1017 Zoë 1018 Zoë 1019 Zoë 1020 Zoë 1021 Zoë 1022 Zoë 1023 Zoë 1024 Zoë 1025 Zoë 1026 Zoë 1027 Zoë 1028 Zoë 1029 Zoë 1030 Zoë 1031 ');
INSERT INTO moot.pieces VALUES ('long', '', 'tzVQzTuQIS4x3blDYDtPiBmk', ' 358 Zoë 359 Zoë 360 Zoë 361 Zoë 362 Zoë 363 Zoë 364 Zoë 365 Zoë 366 Zoë 367 Zoë 368 Zoë 369 Zoë 370 Zoë 371 Zoë 372 Zoë 373 Zoë 374 Zoë 375 Zoë 376 Zoë 377 Zoë 378 Zoë 379 Zoë 380 Zoë 381 Zoë 382 Zoë 383 Zoë 384 Zoë 385 Zoë 386 Zoë 387 Zoë 388 Zoë 389 Zoë 390 Zoë 391 Zoë 392 Zoë 393 Zoë 394 Zoë 395 Zoë 396 Zoë 397 Zoë 398 Zoë 399 Zoë 400 Zoë 401 Zoë 402 Zoë 403 Zoë 404 Zoë 405 Zoë 406 Zoë 407 Zoë 408 Zoë 409 Zoë 410 Zoë 411 Zoë 412 Zoë 413 Zoë 414 Zoë 415 Zoë 416 Zoë 417 Zoë 418 Zoë 419 Zoë 420 Zoë 421 Zoë 422 Zoë 423 Zoë 424 Zoë 425 Zoë 426 Zoë 427 Zoë 428 Zoë 429 Zoë 430 Zoë 431 Zoë 432 Zoë 433 Zoë 434 Zoë 435 Zoë 436 Zoë 437 Zoë 438 Zoë 439 Zoë 440 Zoë 441 Zoë 442 Zoë 443 Zoë 444 Zoë 445 Zoë 446 Zoë 447 Zoë 448 Zoë 449 Zoë 450 Zoë 451 Zoë 452 Zoë 453 Zoë 454 Zoë 455 Zoë 456 Zoë 457 Zoë 458 Zoë 459 Zoë 460 Zoë 461 Zoë 462 Zoë 463 Zoë 464 Zoë 465 Zoë 466 Zoë 467 Zoë 468 Zoë 469 Zoë 470 Zoë 471 Zoë 472 Zoë 473 Zoë 474 Zoë 475 Zoë 476 Zoë 477 Zoë 478 Zoë 479 Zoë 480 Zoë 481 Zoë 482 Zoë 483 Zoë 484 Zoë 485 Zoë 486 Zoë 487 Zoë 488 Zoë 489 Zoë 490 Zoë 491 Zoë 492 Zoë 493 Zoë 494 Zoë 495 Zoë 496 Zoë 497 Zoë 498 Zoë 499 Zoë 500 Zoë 501 Zoë 502 Zoë 503 Zoë 504 Zoë 505 Zoë 506 Zoë 507 Zoë 508 Zoë 509 Zoë 510 Zoë 511 Zoë 512 Zoë 513 Zoë 514 Zoë 515 Zoë 516 Zoë 517 Zoë 518 Zoë 519 Zoë 520 Zoë 521 Zoë 522 Zoë 523 Zoë 524 Zoë 525 Zoë 526 Zoë 527 Zoë 528 Zoë 529 Zoë 530 Zoë 531 Zoë 532 Zoë 533 Zoë 534 Zoë 535 Zoë');
INSERT INTO moot.pieces VALUES ('long', '', 'lwoOFOD38CK00lddvA/DLxLN', '["ti/OMlC2c3rWsFJT04DBWfBY","tcrQdS5XkLpf2vYy/DzzoMrT","tzVQzTuQIS4x3blDYDtPiBmk","t2YrKF4V/n29KeOJnjMZ7nhM","t6DQFd4qqz++OxhaZmVxs57P","tq0HAP0ZwyYXWrJjtuixRxjL","tOw5RhoNnXc3kCPddn+NPFws","tifmCiJykmC4/fAuve706V0N"]');
INSERT INTO moot.pieces VALUES ('long', '', 'ti/OMlC2c3rWsFJT04DBWfBY', '{"at":1798705705.427543,"type":"calling","path":"clerk","agent":"clerk","text":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zo');
INSERT INTO moot.pieces VALUES ('long', '', 'tifmCiJykmC4/fAuve706V0N', '08 Zoë 1109 Zoë 1110 Zoë 1111 Zoë 1112 Zoë 1113 Zoë 1114 Zoë 1115 Zoë 1116 Zoë 1117 Zoë 1118 Zoë 1119 Zoë 1120 Zoë 1121 Zoë 1122 Zoë 1123 Zoë 1124 Zoë 1125 Zoë 1126 Zoë 1127 Zoë 1128 Zoë 1129 Zoë 1130 Zoë 1131 Zoë 1132 Zoë 1133 Zoë 1134 Zoë 1135 Zoë 1136 Zoë 1137 Zoë 1138 Zoë 1139 Zoë 1140 Zoë 1141 Zoë 1142 Zoë 1143 Zoë 1144 Zoë 1145 Zoë 1146 Zoë 1147 Zoë 1148 Zoë 1149 Zoë 1150 Zoë 1151 Zoë 1152 Zoë 1153 Zoë 1154 Zoë 1155 Zoë 1156 Zoë 1157 Zoë 1158 Zoë 1159 Zoë 1160 Zoë 1161 Zoë 1162 Zoë 1163 Zoë 1164 Zoë 1165 Zoë 1166 Zoë 1167 Zoë 1168 Zoë 1169 Zoë 1170 Zoë 1171 Zoë 1172 Zoë 1173 Zoë 1174 Zoë 1175 Zoë 1176 Zoë 1177 Zoë 1178 Zoë 1179 Zoë 1180 Zoë 1181 Zoë 1182 Zoë 1183 Zoë 1184 Zoë 1185 Zoë 1186 Zoë 1187 Zoë 1188 Zoë 1189 Zoë 1190 Zoë 1191 Zoë 1192 Zoë 1193 Zoë 1194 Zoë 1195 Zoë 1196 Zoë 1197 Zoë 1198 Zoë 1199","digest":"17e82f463f8babfb2e34174a8bb6313a","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.pieces VALUES ('long', '', 'l0418X7UZfQ4w52zfj7ZBuEm', '["tTQ8eiuZp5P2XfrsfGFFCFDC","tcrQdS5XkLpf2vYy/DzzoMrT","tzVQzTuQIS4x3blDYDtPiBmk","t2YrKF4V/n29KeOJnjMZ7nhM","t6DQFd4qqz++OxhaZmVxs57P","tq0HAP0ZwyYXWrJjtuixRxjL","tOw5RhoNnXc3kCPddn+NPFws","tFWwMel73z9APYrcoOa7GuZP"]');
INSERT INTO moot.pieces VALUES ('long', '', 'tFWwMel73z9APYrcoOa7GuZP', '08 Zoë 1109 Zoë 1110 Zoë 1111 Zoë 1112 Zoë 1113 Zoë 1114 Zoë 1115 Zoë 1116 Zoë 1117 Zoë 1118 Zoë 1119 Zoë 1120 Zoë 1121 Zoë 1122 Zoë 1123 Zoë 1124 Zoë 1125 Zoë 1126 Zoë 1127 Zoë 1128 Zoë 1129 Zoë 1130 Zoë 1131 Zoë 1132 Zoë 1133 Zoë 1134 Zoë 1135 Zoë 1136 Zoë 1137 Zoë 1138 Zoë 1139 Zoë 1140 Zoë 1141 Zoë 1142 Zoë 1143 Zoë 1144 Zoë 1145 Zoë 1146 Zoë 1147 Zoë 1148 Zoë 1149 Zoë 1150 Zoë 1151 Zoë 1152 Zoë 1153 Zoë 1154 Zoë 1155 Zoë 1156 Zoë 1157 Zoë 1158 Zoë 1159 Zoë 1160 Zoë 1161 Zoë 1162 Zoë 1163 Zoë 1164 Zoë 1165 Zoë 1166 Zoë 1167 Zoë 1168 Zoë 1169 Zoë 1170 Zoë 1171 Zoë 1172 Zoë 1173 Zoë 1174 Zoë 1175 Zoë 1176 Zoë 1177 Zoë 1178 Zoë 1179 Zoë 1180 Zoë 1181 Zoë 1182 Zoë 1183 Zoë 1184 Zoë 1185 Zoë 1186 Zoë 1187 Zoë 1188 Zoë 1189 Zoë 1190 Zoë 1191 Zoë 1192 Zoë 1193 Zoë 1194 Zoë 1195 Zoë 1196 Zoë 1197 Zoë 1198 Zoë 1199 after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"fb89044ae5a107022b702c7ab47ce035","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.pieces VALUES ('long', '', 'lYI5TiR8nYDQ5i+vts4OjDxk', '["t7+nDX1xvoCz1/M8xhHh5O0R","tcrQdS5XkLpf2vYy/DzzoMrT","tzVQzTuQIS4x3blDYDtPiBmk","t2YrKF4V/n29KeOJnjMZ7nhM","t6DQFd4qqz++OxhaZmVxs57P","tq0HAP0ZwyYXWrJjtuixRxjL","tOw5RhoNnXc3kCPddn+NPFws","tKtxQuDcFEncy52XZNAbFl9O","fVrM33v43IZhM1nN/MynLgr9","tXYZewtgiHwvbhIBnp3Iqgkk"]');
INSERT INTO moot.pieces VALUES ('long', '', 'tTQ8eiuZp5P2XfrsfGFFCFDC', '{"at":1798705705.465023,"type":"finished","path":"clerk","agent":"clerk","digest":"17e82f463f8babfb2e34174a8bb6313a","reply":{"text":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zo');
INSERT INTO moot.pieces VALUES ('long', '', 'lIYS4z4dhiz0nbfApnW9tjx7', '["tjDQ5kfBjhOPtjLwUg0lp2P4","tcrQdS5XkLpf2vYy/DzzoMrT","tzVQzTuQIS4x3blDYDtPiBmk","t2YrKF4V/n29KeOJnjMZ7nhM","t6DQFd4qqz++OxhaZmVxs57P","tq0HAP0ZwyYXWrJjtuixRxjL","tOw5RhoNnXc3kCPddn+NPFws","tiZ6uvrvdLkHl1S0PKnRBBML","tnDNaCn+RbIWUelHz2CBBl+y","tcrQdS5XkLpf2vYy/DzzoMrT","tzVQzTuQIS4x3blDYDtPiBmk","t2YrKF4V/n29KeOJnjMZ7nhM","t6DQFd4qqz++OxhaZmVxs57P","tq0HAP0ZwyYXWrJjtuixRxjL","tOw5RhoNnXc3kCPddn+NPFws","tHJhFPtoJeZy0VsKDPAFY/D8"]');
INSERT INTO moot.pieces VALUES ('long', '', 'tHJhFPtoJeZy0VsKDPAFY/D8', '08 Zoë 1109 Zoë 1110 Zoë 1111 Zoë 1112 Zoë 1113 Zoë 1114 Zoë 1115 Zoë 1116 Zoë 1117 Zoë 1118 Zoë 1119 Zoë 1120 Zoë 1121 Zoë 1122 Zoë 1123 Zoë 1124 Zoë 1125 Zoë 1126 Zoë 1127 Zoë 1128 Zoë 1129 Zoë 1130 Zoë 1131 Zoë 1132 Zoë 1133 Zoë 1134 Zoë 1135 Zoë 1136 Zoë 1137 Zoë 1138 Zoë 1139 Zoë 1140 Zoë 1141 Zoë 1142 Zoë 1143 Zoë 1144 Zoë 1145 Zoë 1146 Zoë 1147 Zoë 1148 Zoë 1149 Zoë 1150 Zoë 1151 Zoë 1152 Zoë 1153 Zoë 1154 Zoë 1155 Zoë 1156 Zoë 1157 Zoë 1158 Zoë 1159 Zoë 1160 Zoë 1161 Zoë 1162 Zoë 1163 Zoë 1164 Zoë 1165 Zoë 1166 Zoë 1167 Zoë 1168 Zoë 1169 Zoë 1170 Zoë 1171 Zoë 1172 Zoë 1173 Zoë 1174 Zoë 1175 Zoë 1176 Zoë 1177 Zoë 1178 Zoë 1179 Zoë 1180 Zoë 1181 Zoë 1182 Zoë 1183 Zoë 1184 Zoë 1185 Zoë 1186 Zoë 1187 Zoë 1188 Zoë 1189 Zoë 1190 Zoë 1191 Zoë 1192 Zoë 1193 Zoë 1194 Zoë 1195 Zoë 1196 Zoë 1197 Zoë 1198 Zoë 1199 after 0, visit 1"},"thread":{"contexts":{"clerk":{"id":"fb89044ae5a107022b702c7ab47ce035","replica":"local"}},"notes":{},"shared":{},"attaching":["r_4tijupctrkbs"]},"roles":{"clerk":"author"}}');
INSERT INTO moot.pieces VALUES ('long', '', 'tiZ6uvrvdLkHl1S0PKnRBBML', '08 Zoë 1109 Zoë 1110 Zoë 1111 Zoë 1112 Zoë 1113 Zoë 1114 Zoë 1115 Zoë 1116 Zoë 1117 Zoë 1118 Zoë 1119 Zoë 1120 Zoë 1121 Zoë 1122 Zoë 1123 Zoë 1124 Zoë 1125 Zoë 1126 Zoë 1127 Zoë 1128 Zoë 1129 Zoë 1130 Zoë 1131 Zoë 1132 Zoë 1133 Zoë 1134 Zoë 1135 Zoë 1136 Zoë 1137 Zoë 1138 Zoë 1139 Zoë 1140 Zoë 1141 Zoë 1142 Zoë 1143 Zoë 1144 Zoë 1145 Zoë 1146 Zoë 1147 Zoë 1148 Zoë 1149 Zoë 1150 Zoë 1151 Zoë 1152 Zoë 1153 Zoë 1154 Zoë 1155 Zoë 1156 Zoë 1157 Zoë 1158 Zoë 1159 Zoë 1160 Zoë 1161 Zoë 1162 Zoë 1163 Zoë 1164 Zoë 1165 Zoë 1166 Zoë 1167 Zoë 1168 Zoë 1169 Zoë 1170 Zoë 1171 Zoë 1172 Zoë 1173 Zoë 1174 Zoë 1175 Zoë 1176 Zoë 1177 Zoë 1178 Zoë 1179 Zoë 1180 Zoë 1181 Zoë 1182 Zoë 1183 Zoë 1184 Zoë 1185 Zoë 1186 Zoë 1187 Zoë 1188 Zoë 1189 Zoë 1190 Zoë 1191 Zoë 1192 Zoë 1193 Zoë 1194 Zoë 1195 Zoë 1196 Zoë 1197 Zoë 1198 Zoë 1199 after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":[],"memory":{"clerk":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë ');
INSERT INTO moot.pieces VALUES ('long', '', 'tjDQ5kfBjhOPtjLwUg0lp2P4', '{"at":1798705705.468694,"type":"ended","status":"completed","reply":{"text":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zo');
INSERT INTO moot.pieces VALUES ('long', '', 'tnDNaCn+RbIWUelHz2CBBl+y', '32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zo');
INSERT INTO moot.pieces VALUES ('long', '', 't7+nDX1xvoCz1/M8xhHh5O0R', '{"at":1798705705.478784,"type":"started","request":{"text":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zo');
INSERT INTO moot.pieces VALUES ('long', '', 'tXYZewtgiHwvbhIBnp3Iqgkk', '"}]},"to":"refund","thread":"long","flows":{"refund":{"sequence":[{"approve":"Go?"},{"call":"clerk"},{"call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":5,"shared":{},"evaluation":false,"by_operator":false,"groups":[]}');
INSERT INTO moot.pieces_in_use VALUES (true);
INSERT INTO moot.questions VALUES ('r_l7n53q4oinqa', 'q_a2b4cb57e2', '', 0);
INSERT INTO moot.questions VALUES ('r_l7n53q4oinqa', 'q_b594d5b298', '', 1);
INSERT INTO moot.questions VALUES ('r_gf5tworexvib', 'q_fa77e2a39d', '', 1);
INSERT INTO moot.questions VALUES ('r_46dqn4niutes', 'q_be3cab214c', '', 1);
INSERT INTO moot.questions VALUES ('r_h275c7qimk7m', 'q_eb1b484a9b', '', 1);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (2, 'r_lcwze6kxvhzq', '', 'chat', 'completed', 1798705704.870762, NULL, NULL, 1, 'zoë r_lcwze6kxvhzq', 7, 0, NULL);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (3, 'r_5yb4ojyceoes', '', 't_jgw4sm5u7ydf', 'failed', 1798705704.942757, NULL, NULL, 1, 'bill r_5yb4ojyceoes', 12, 0, NULL);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (4, 'r_l7n53q4oinqa', '', 'chat', 'input_required', 1798705704.984922, NULL, NULL, 0, 'refund r_l7n53q4oinqa', 10, 1, NULL);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (5, 'r_w7zdhyomaka3', '', 'account', 'completed', 1798705705.033025, NULL, NULL, 1, 'hello r_w7zdhyomaka3', 10, 0, NULL);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (10, 'r_4tijupctrkbs', '', 'long', 'completed', 1798705705.468694, NULL, NULL, 1, 'zoë 0 zoë 1 zoë 2 zoë 3 zoë 4 zoë 5 zoë 6 zoë 7 zoë 8 zoë 9 zoë 10 zoë 11 zoë 12 zoë 13 zoë 14 zoë 15 zoë 16 zoë 17 zoë 18 zoë 19 zoë 20 zoë 21 zoë 22 zoë 23 zoë 24 zoë 25 zoë 26 zoë 27 zoë 28 zoë 29 zoë 30 zoë 31 zoë 32 zoë 33 zoë 34 zoë 35 zoë 36 zoë 37 zoë 38 zoë 39 zoë 40 zoë 41 zoë 42 zoë 43 zoë 44 zoë 45 zoë 46 zoë 47 zoë 48 zoë 49 zoë 50 zoë 51 zoë 52 zoë 53 zoë 54 zoë 55 zoë 56 zoë 57 zoë 58 zoë 59 zoë 60 zoë 61 zoë 62 zoë 63 zoë 64 zoë 65 zoë 66 zoë 67 zoë 68 zoë 69 zoë 70 zoë 71 zoë 72 zoë 73 zoë 74 zoë 75 zoë 76 zoë 77 zoë 78 zoë 79 zoë 80 zoë 81 zoë 82 zoë 83 zoë 84 zoë 85 zoë 86 zoë 87 zoë 88 zoë 89 zoë 90 zoë 91 zoë 92 zoë 93 zoë 94 zoë 95 zoë 96 zoë 97 zoë 98 zoë 99 zoë 100 zoë 101 zoë 102 zoë 103 zoë 104 zoë 105 zoë 106 zoë 107 zoë 108 zoë 109 zoë 110 zoë 111 zoë 112 zoë 113 zoë 114 zoë 115 zoë 116 zoë 117 zoë 118 zoë 119 zoë 120 zoë 121 zoë 122 zoë 123 zoë 124 zoë 125 zoë 126 zoë 127 zoë 128 zoë 129 zoë 130 zoë 131 zoë 132 zoë 133 zoë 134 zoë 135 zoë 136 zoë 137 zoë 13 r_4tijupctrkbs', 6, 0, NULL);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (8, 'r_kzx6oofya33i', '', 't_hs663xlqohxf', 'completed', 1798705705.154591, NULL, NULL, 1, 'both r_kzx6oofya33i', 12, 0, NULL);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (6, 'r_k2vv6qs6xhw6', '', 'account', 'failed', 1798705705.073867, NULL, NULL, 1, 'charge r_k2vv6qs6xhw6', 17, 0, NULL);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (9, 'r_46dqn4niutes', '', 't_fllljwkivaux', 'input_required', 1798705705.388961, NULL, NULL, 0, 'fit r_46dqn4niutes', 15, 0, NULL);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (7, 'r_gf5tworexvib', '', 'account', 'input_required', 1798705705.110498, NULL, NULL, 0, 'choose r_gf5tworexvib', 12, 0, NULL);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (11, 'r_h275c7qimk7m', '', 'long', 'input_required', 1798705705.50216, NULL, NULL, 0, 'zoë 0 zoë 1 zoë 2 zoë 3 zoë 4 zoë 5 zoë 6 zoë 7 zoë 8 zoë 9 zoë 10 zoë 11 zoë 12 zoë 13 zoë 14 zoë 15 zoë 16 zoë 17 zoë 18 zoë 19 zoë 20 zoë 21 zoë 22 zoë 23 zoë 24 zoë 25 zoë 26 zoë 27 zoë 28 zoë 29 zoë 30 zoë 31 zoë 32 zoë 33 zoë 34 zoë 35 zoë 36 zoë 37 zoë 38 zoë 39 zoë 40 zoë 41 zoë 42 zoë 43 zoë 44 zoë 45 zoë 46 zoë 47 zoë 48 zoë 49 zoë 50 zoë 51 zoë 52 zoë 53 zoë 54 zoë 55 zoë 56 zoë 57 zoë 58 zoë 59 zoë 60 zoë 61 zoë 62 zoë 63 zoë 64 zoë 65 zoë 66 zoë 67 zoë 68 zoë 69 zoë 70 zoë 71 zoë 72 zoë 73 zoë 74 zoë 75 zoë 76 zoë 77 zoë 78 zoë 79 zoë 80 zoë 81 zoë 82 zoë 83 zoë 84 zoë 85 zoë 86 zoë 87 zoë 88 zoë 89 zoë 90 zoë 91 zoë 92 zoë 93 zoë 94 zoë 95 zoë 96 zoë 97 zoë 98 zoë 99 zoë 100 zoë 101 zoë 102 zoë 103 zoë 104 zoë 105 zoë 106 zoë 107 zoë 108 zoë 109 zoë 110 zoë 111 zoë 112 zoë 113 zoë 114 zoë 115 zoë 116 zoë 117 zoë 118 zoë 119 zoë 120 zoë 121 zoë 122 zoë 123 zoë 124 zoë 125 zoë 126 zoë 127 zoë 128 zoë 129 zoë 130 zoë 131 zoë 132 zoë 133 zoë 134 zoë 135 zoë 136 zoë 137 zoë 13 r_h275c7qimk7m', 3, 0, NULL);
INSERT INTO moot.secret VALUES ('none');
INSERT INTO moot.summaries VALUES (2, 'completed', '{"run_id":"r_lcwze6kxvhzq","thread":"chat","user":"","to":"main","request":"Zoë","status":"completed","label":"completed","started":1798705704.834744,"updated":1798705704.870762,"ended":1798705704.870762,"agents":["clerk"],"tokens":10,"cost":0.5,"retry_of":null,"questions":[],"error":null}');
INSERT INTO moot.summaries VALUES (3, 'failed', '{"run_id":"r_5yb4ojyceoes","thread":"t_jgw4sm5u7ydf","user":"","to":"pay","request":"bill","status":"failed","label":"failed","started":1798705704.873263,"updated":1798705704.942757,"ended":1798705704.942757,"agents":["clerk","till"],"tokens":10,"cost":0.5,"retry_of":null,"questions":[],"error":{"code":"agent_failed","message":"till: The till is shut."}}');
INSERT INTO moot.summaries VALUES (4, 'input_required', '{"run_id":"r_l7n53q4oinqa","thread":"chat","user":"","to":"refund","request":"refund","status":"input_required","label":"input_required","started":1798705704.945376,"updated":1798705704.984922,"ended":null,"agents":["clerk"],"tokens":0,"cost":0.0,"retry_of":null,"questions":[{"id":"q_b594d5b298","kind":"question","agent":"clerk","text":"Which order?","by":[],"choices":[],"about":""}],"error":null}');
INSERT INTO moot.summaries VALUES (5, 'completed', '{"run_id":"r_w7zdhyomaka3","thread":"account","user":"","to":"porter","request":"hello","status":"completed","label":"completed","started":1798705704.988089,"updated":1798705705.033025,"ended":1798705705.033025,"agents":["porter"],"tokens":0,"cost":0.0,"retry_of":null,"questions":[],"error":null}');
INSERT INTO moot.summaries VALUES (6, 'failed', '{"run_id":"r_k2vv6qs6xhw6","thread":"account","user":"","to":"charge","request":"charge","status":"failed","label":"failed","started":1798705705.039746,"updated":1798705705.073867,"ended":1798705705.073867,"agents":["porter","till"],"tokens":0,"cost":0.0,"retry_of":null,"questions":[],"error":{"code":"agent_failed","message":"till: The till is shut."}}');
INSERT INTO moot.summaries VALUES (7, 'input_required', '{"run_id":"r_gf5tworexvib","thread":"account","user":"","to":"choose","request":"choose","status":"input_required","label":"input_required","started":1798705705.075769,"updated":1798705705.110498,"ended":null,"agents":["porter"],"tokens":0,"cost":0.0,"retry_of":null,"questions":[{"id":"q_fa77e2a39d","kind":"question","agent":null,"text":"Which plan, Zoë?","by":[],"choices":["basic","pro"],"about":""}],"error":null}');
INSERT INTO moot.summaries VALUES (8, 'partial', '{"run_id":"r_kzx6oofya33i","thread":"t_hs663xlqohxf","user":"","to":"@plan","request":"both","status":"completed","label":"partial","started":1798705705.118714,"updated":1798705705.154591,"ended":1798705705.154591,"agents":["porter","till"],"tokens":0,"cost":0.0,"retry_of":null,"questions":[],"error":null}');
INSERT INTO moot.summaries VALUES (9, 'input_required', '{"run_id":"r_46dqn4niutes","thread":"t_fllljwkivaux","user":"","to":"fit","request":"fit","status":"input_required","label":"input_required","started":1798705705.158366,"updated":1798705705.388961,"ended":null,"agents":["fitter"],"tokens":0,"cost":0.0,"retry_of":null,"questions":[{"id":"q_be3cab214c","kind":"approval","agent":null,"text":"Keep it?","by":[],"choices":[],"about":""}],"error":null}');
INSERT INTO moot.summaries VALUES (10, 'completed', '{"run_id":"r_4tijupctrkbs","thread":"long","user":"","to":"clerk","request":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zo","status":"completed","label":"completed","started":1798705705.411772,"updated":1798705705.468694,"ended":1798705705.468694,"agents":["clerk"],"tokens":10,"cost":0.5,"retry_of":null,"questions":[],"error":null}');
INSERT INTO moot.summaries VALUES (11, 'input_required', '{"run_id":"r_h275c7qimk7m","thread":"long","user":"","to":"refund","request":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zo","status":"input_required","label":"input_required","started":1798705705.478784,"updated":1798705705.50216,"ended":null,"agents":[],"tokens":0,"cost":0.0,"retry_of":null,"questions":[{"id":"q_eb1b484a9b","kind":"approval","agent":null,"text":"Go?","by":[],"choices":[],"about":""}],"error":null}');
INSERT INTO moot.tallies VALUES ('null', 0, 0, 11, 59999, '2026-12-31 08:28:25.480188+00', 11);
INSERT INTO moot_tasks.contexts VALUES ('d5c1901ec4b49db5cf5365e6ee7fadc0', '', 'clerk', 1798705704.892763, '{"visits": 1}');
INSERT INTO moot_tasks.contexts VALUES ('12eef71e491caf3c6c59d9cd33e3549b', '', 'clerk', 1798705704.979303, '{"visits": 2}');
INSERT INTO moot_tasks.contexts VALUES ('fb89044ae5a107022b702c7ab47ce035', '', 'clerk', 1798705705.448693, '{"visits": 1}');
INSERT INTO moot_tasks.format VALUES (1);
INSERT INTO moot_tasks.messages VALUES ('4251d0760b07942d644f34cbf2bdb2ac', '', 'clerk', '28aeec4deaace53498ba264b3db27cfd');
INSERT INTO moot_tasks.messages VALUES ('d485727eea4cb398fbd236943141fbc2', '', 'clerk', '6c2aa7aeb0f3ab75e60fe87c53208cde');
INSERT INTO moot_tasks.messages VALUES ('019cc51d38eb136b3eef20314ffcf3a2', '', 'till', '06686b1b3d64b0179779d4a7eb5c2f97');
INSERT INTO moot_tasks.messages VALUES ('4d8d82e2ee140048e9bda8e4968bd007', '', 'clerk', '85f365ae911a03684a6ab55cc86da099');
INSERT INTO moot_tasks.messages VALUES ('8ea8b06faba610c40ce93d3984158d4c', '', 'porter', '9b9d2af22867931e7c9524babf3d4a8b');
INSERT INTO moot_tasks.messages VALUES ('a2d8133a5516d6d41c3897b8704103e0', '', 'porter', 'a8c3b8cef1f22785f5fce21340f0ff46');
INSERT INTO moot_tasks.messages VALUES ('bf37ebb9d627d4432db40cefd7debeac', '', 'till', '45352f25e834b812513abc69e189b99a');
INSERT INTO moot_tasks.messages VALUES ('b8e0fe310040c2d2848b17aa7bce884a', '', 'porter', '130e1506b5ca06ec34cde4aedc64bd5e');
INSERT INTO moot_tasks.messages VALUES ('128ec7a742ecd29373e5acccb742bd47', '', 'porter', 'f309827ca5dbd4ea2abc68fb7c0a3000');
INSERT INTO moot_tasks.messages VALUES ('bbb63c64418523fdf193a0c8b749a743', '', 'till', 'ec5ce93a2a15969bbd87d191128c3023');
INSERT INTO moot_tasks.messages VALUES ('b9bdac3c12f65101cbff52955d0e87d6', '', 'fitter', 'e49436d1f9bdd565742a2de21c2bcf44');
INSERT INTO moot_tasks.messages VALUES ('d442cadbc53cadc684aa80aa0f625933', '', 'clerk', '0f938554d0303b7dc27cf1b16240b210');
INSERT INTO moot_tasks.tasks VALUES ('28aeec4deaace53498ba264b3db27cfd', 'clerk', '', '12eef71e491caf3c6c59d9cd33e3549b', 'completed', 1798705704.866767, NULL, 1, '7670339c417d9fe5', '{"request":"Zoë","answer":"Zoë after 0, visit 1"}', '{"id":"28aeec4deaace53498ba264b3db27cfd","context_id":"12eef71e491caf3c6c59d9cd33e3549b","state":"completed","updated":1798705704.866767,"messages":[{"id":"4251d0760b07942d644f34cbf2bdb2ac","text":"Zoë","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"turn":0,"run":"r_lcwze6kxvhzq","workspace":"/srv/shop","hops":1,"seconds":600}}}],"reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('6c2aa7aeb0f3ab75e60fe87c53208cde', 'clerk', '', 'd5c1901ec4b49db5cf5365e6ee7fadc0', 'completed', 1798705704.892763, NULL, 1, '0dd1b22403da78b9', '{"request":"bill","answer":"bill after 0, visit 1"}', '{"id":"6c2aa7aeb0f3ab75e60fe87c53208cde","context_id":"d5c1901ec4b49db5cf5365e6ee7fadc0","state":"completed","updated":1798705704.892763,"messages":[{"id":"d485727eea4cb398fbd236943141fbc2","text":"bill","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"turn":0,"run":"r_5yb4ojyceoes","workspace":"/srv/shop","hops":1,"seconds":600}}}],"reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('06686b1b3d64b0179779d4a7eb5c2f97', 'till', '', 'c7093672dcfd33658a112efba0170312', 'failed', 1798705704.933639, NULL, 1, '003e1f6046656c98', NULL, '{"id":"06686b1b3d64b0179779d4a7eb5c2f97","context_id":"c7093672dcfd33658a112efba0170312","state":"failed","updated":1798705704.933639,"messages":[{"id":"019cc51d38eb136b3eef20314ffcf3a2","text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"context_id":null,"task_id":null,"metadata":{"moot":{"turn":0,"run":"r_5yb4ojyceoes","workspace":"/srv/shop","hops":1,"seconds":600}}}],"reply":null,"question":null,"failure":{"code":"agent_failed","message":"The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('85f365ae911a03684a6ab55cc86da099', 'clerk', '', '12eef71e491caf3c6c59d9cd33e3549b', 'waiting', 1798705704.979303, NULL, 1, '45b7f521f6e49266', NULL, '{"id":"85f365ae911a03684a6ab55cc86da099","context_id":"12eef71e491caf3c6c59d9cd33e3549b","state":"waiting","updated":1798705704.979303,"messages":[{"id":"4d8d82e2ee140048e9bda8e4968bd007","text":"refund","data":null,"files":[],"context_id":"12eef71e491caf3c6c59d9cd33e3549b","task_id":null,"metadata":{"moot":{"turn":0,"run":"r_l7n53q4oinqa","workspace":"/srv/shop","hops":1,"seconds":600}}}],"reply":null,"question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0},"may_settle_itself":false},"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('0f938554d0303b7dc27cf1b16240b210', 'clerk', '', 'fb89044ae5a107022b702c7ab47ce035', 'completed', 1798705705.448693, NULL, 1, '577e466d1f8f8988', '{"request":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zoë 154 Zoë 155 Zoë 156 Zoë 157 Zoë 158 Zoë 159 Zoë 160 Zoë 161 Zoë 162 Zoë 163 Zoë 164 Zoë 165 Zoë 166 Zoë 167 Zoë 168 Zoë 169 Zoë 170 Zoë 171 Zoë 172 Zoë 173 Zoë 174 Zoë 175 Zoë 176 Zoë 177 Zoë 178 Zoë 179 Zoë 180 Zoë 181 Zoë 182 Zoë 183 Zoë 184 Zoë 185 Zoë 186 Zoë 187 Zoë 188 Zoë 189 Zoë 190 Zoë 191 Zoë 192 Zoë 193 Zoë 194 Zoë 195 Zoë 196 Zoë 197 Zoë 198 Zoë 199 Zoë 200 Zoë 201 Zoë 202 Zoë 203 Zoë 204 Zoë 205 Zoë 206 Zoë 207 Zoë 208 Zoë 209 Zoë 210 Zoë 211 Zoë 212 Zoë 213 Zoë 214 Zoë 215 Zoë 216 Zoë 217 Zoë 218 Zoë 219 Zoë 220 Zoë 221 Zoë 222 Zoë 223 Zoë 224 Zoë 225 Zoë 226 Zoë 227 Zoë 228 Zoë 229 Zoë 230 Zoë 231 Zoë 232 Zoë 233 Zoë 234 Zoë 235 Zoë 236 Zoë 237 Zoë 238 Zoë 239 Zoë 240 Zoë 241 Zoë 242 Zoë 243 Zoë 244 Zoë 245 Zoë 246 Zoë 247 Zoë 248 Zoë 249 Zoë 250 Zoë 251 Zoë 252 Zoë 253 Zoë 254 Zoë 255 Zoë 256 Zoë 257 Zoë 258 Zoë 259 Zoë 260 Zoë 261 Zoë 262 Zoë 263 Zoë 264 Zoë 265 Zoë 266 Zoë 267 Zoë 268 Zoë 269 Zoë 270 Zoë 271 Zoë 272 Zoë 273 Zoë 274 Zoë 275 Zoë 276 Zoë 277 Zoë 278 Zoë 279 Zoë 280 Zoë 281 Zoë 282 Zoë 283 Zoë 284 Zoë 285 Zoë 286 Zoë 287 Zoë 288 Zoë 289 Zoë 290 Zoë 291 Zoë 292 Zoë 293 Zoë 294 Zoë 295 Zoë 296 Zoë 297 Zoë 298 Zoë 299 Zoë 300 Zoë 301 Zoë 302 Zoë 303 Zoë 304 Zoë 305 Zoë 306 Zoë 307 Zoë 308 Zoë 309 Zoë 310 Zoë 311 Zoë 312 Zoë 313 Zoë 314 Zoë 315 Zoë 316 Zoë 317 Zoë 318 Zoë 319 Zoë 320 Zoë 321 Zoë 322 Zoë 323 Zoë 324 Zoë 325 Zoë 326 Zoë 327 Zoë 328 Zoë 329 Zoë 330 Zoë 331 Zoë 332 Zoë 333 Zoë 334 Zoë 335 Zoë 336 Zoë 337 Zoë 338 Zoë 339 Zoë 340 Zoë 341 Zoë 342 Zoë 343 Zoë 344 Zoë 345 Zoë 346 Zoë 347 Zoë 348 Zoë 349 Zoë 350 Zoë 351 Zoë 352 Zoë 353 Zoë 354 Zoë 355 Zoë 356 Zoë 357 Zoë 358 Zoë 359 Zoë 360 Zoë 361 Zoë 362 Zoë 363 Zoë 364 Zoë 365 Zoë 366 Zoë 367 Zoë 368 Zoë 369 Zoë 370 Zoë 371 Zoë 372 Zoë 373 Zoë 374 Zoë 375 Zoë 376 Zoë 377 Zoë 378 Zoë 379 Zoë 380 Zoë 381 Zoë 382 Zoë 383 Zoë 384 Zoë 385 Zoë 386 Zoë 387 Zoë 388 Zoë 389 Zoë 390 Zoë 391 Zoë 392 Zoë 393 Zoë 394 Zoë 395 Zoë 396 Zoë 397 Zoë 398 Zoë 399 Zoë 400 Zoë 401 Zoë 402 Zoë 403 Zoë 404 Zoë 405 Zoë 406 Zoë 407 Zoë 408 Zoë 409 Zoë 410 Zoë 411 Zoë 412 Zoë 413 Zoë 414 Zoë 415 Zoë 416 Zoë 417 Zoë 418 Zoë 419 Zoë 420 Zoë 421 Zoë 422 Zoë 423 Zoë 424 Zoë 425 Zoë 426 Zoë 427 Zoë 428 Zoë 429 Zoë 430 Zoë 431 Zoë 432 Zoë 433 Zoë 434 Zoë 435 Zoë 436 Zoë 437 Zoë 438 Zoë 439 Zoë 440 Zoë 441 Zoë 442 Zoë 443 Zoë 444 Zoë 445 Zoë 446 Zoë 447 Zoë 448 Zoë 449 Zoë 450 Zoë 451 Zoë 452 Zoë 453 Zoë 454 Zoë 455 Zoë 456 Zoë 457 Zoë 458 Zoë 459 Zoë 460 Zoë 461 Zoë 462 Zoë 463 Zoë 464 Zoë 465 Zoë 466 Zoë 467 Zoë 468 Zoë 469 Zoë 470 Zoë 471 Zoë 472 Zoë 473 Zoë 474 Zoë 475 Zoë 476 Zoë 477 Zoë 478 Zoë 479 Zoë 480 Zoë 481 Zoë 482 Zoë 483 Zoë 484 Zoë 485 Zoë 486 Zoë 487 Zoë 488 Zoë 489 Zoë 490 Zoë 491 Zoë 492 Zoë 493 Zoë 494 Zoë 495 Zoë 496 Zoë 497 Zoë 498 Zoë 499 Zoë 500 Zoë 501 Zoë 502 Zoë 503 Zoë 504 Zoë 505 Zoë 506 Zoë 507 Zoë 508 Zoë 509 Zoë 510 Zoë 511 Zoë 512 Zoë 513 Zoë 514 Zoë 515 Zoë 516 Zoë 517 Zoë 518 Zoë 519 Zoë 520 Zoë 521 Zoë 522 Zoë 523 Zoë 524 Zoë 525 Zoë 526 Zoë 527 Zoë 528 Zoë 529 Zoë 530 Zoë 531 Zoë 532 Zoë 533 Zoë 534 Zoë 535 Zoë 536 Zoë 537 Zoë 538 Zoë 539 Zoë 540 Zoë 541 Zoë 542 Zoë 543 Zoë 544 Zoë 545 Zoë 546 Zoë 547 Zoë 548 Zoë 549 Zoë 550 Zoë 551 Zoë 552 Zoë 553 Zoë 554 Zoë 555 Zoë 556 Zoë 557 Zoë 558 Zoë 559 Zoë 560 Zoë 561 Zoë 562 Zoë 563 Zoë 564 Zoë 565 Zoë 566 Zoë 567 Zoë 568 Zoë 569 Zoë 570 Zoë 571 Zoë 572 Zoë 573 Zoë 574 Zoë 575 Zoë 576 Zoë 577 Zoë 578 Zoë 579 Zoë 580 Zoë 581 Zoë 582 Zoë 583 Zoë 584 Zoë 585 Zoë 586 Zoë 587 Zoë 588 Zoë 589 Zoë 590 Zoë 591 Zoë 592 Zoë 593 Zoë 594 Zoë 595 Zoë 596 Zoë 597 Zoë 598 Zoë 599 Zoë 600 Zoë 601 Zoë 602 Zoë 603 Zoë 604 Zoë 605 Zoë 606 Zoë 607 Zoë 608 Zoë 609 Zoë 610 Zoë 611 Zoë 612 Zoë 613 Zoë 614 Zoë 615 Zoë 616 Zoë 617 Zoë 618 Zoë 619 Zoë 620 Zoë 621 Zoë 622 Zoë 623 Zoë 624 Zoë 625 Zoë 626 Zoë 627 Zoë 628 Zoë 629 Zoë 630 Zoë 631 Zoë 632 Zoë 633 Zoë 634 Zoë 635 Zoë 636 Zoë 637 Zoë 638 Zoë 639 Zoë 640 Zoë 641 Zoë 642 Zoë 643 Zoë 644 Zoë 645 Zoë 646 Zoë 647 Zoë 648 Zoë 649 Zoë 650 Zoë 651 Zoë 652 Zoë 653 Zoë 654 Zoë 655 Zoë 656 Zoë 657 Zoë 658 Zoë 659 Zoë 660 Zoë 661 Zoë 662 Zoë 663 Zoë 664 Zoë 665 Zoë 666 Zoë 667 Zoë 668 Zoë 669 Zoë 670 Zoë 671 Zoë 672 Zoë 673 Zoë 674 Zoë 675 Zoë 676 Zoë 677 Zoë 678 Zoë 679 Zoë 680 Zoë 681 Zoë 682 Zoë 683 Zoë 684 Zoë 685 Zoë 686 Zoë 687 Zoë 688 Zoë 689 Zoë 690 Zoë 691 Zoë 692 Zoë 693 Zoë 694 Zoë 695 Zoë 696 Zoë 697 Zoë 698 Zoë 699 Zoë 700 Zoë 701 Zoë 702 Zoë 703 Zoë 704 Zoë 705 Zoë 706 Zoë 707 Zoë 708 Zoë 709 Zoë 710 Zoë 711 Zoë 712 Zoë 713 Zoë 714 Zoë 715 Zoë 716 Zoë 717 Zoë 718 Zoë 719 Zoë 720 Zoë 721 Zoë 722 Zoë 723 Zoë 724 Zoë 725 Zoë 726 Zoë 727 Zoë 728 Zoë 729 Zoë 730 Zoë 731 Zoë 732 Zoë 733 Zoë 734 Zoë 735 Zoë 736 Zoë 737 Zoë 738 Zoë 739 Zoë 740 Zoë 741 Zoë 742 Zoë 743 Zoë 744 Zoë 745 Zoë 746 Zoë 747 Zoë 748 Zoë 749 Zoë 750 Zoë 751 Zoë 752 Zoë 753 Zoë 754 Zoë 755 Zoë 756 Zoë 757 Zoë 758 Zoë 759 Zoë 760 Zoë 761 Zoë 762 Zoë 763 Zoë 764 Zoë 765 Zoë 766 Zoë 767 Zoë 768 Zoë 769 Zoë 770 Zoë 771 Zoë 772 Zoë 773 Zoë 774 Zoë 775 Zoë 776 Zoë 777 Zoë 778 Zoë 779 Zoë 780 Zoë 781 Zoë 782 Zoë 783 Zoë 784 Zoë 785 Zoë 786 Zoë 787 Zoë 788 Zoë 789 Zoë 790 Zoë 791 Zoë 792 Zoë 793 Zoë 794 Zoë 795 Zoë 796 Zoë 797 Zoë 798 Zoë 799 Zoë 800 Zoë 801 Zoë 802 Zoë 803 Zoë 804 Zoë 805 Zoë 806 Zoë 807 Zoë 808 Zoë 809 Zoë 810 Zoë 811 Zoë 812 Zoë 813 Zoë 814 Zoë 815 Zoë 816 Zoë 817 Zoë 818 Zoë 819 Zoë 820 Zoë 821 Zoë 822 Zoë 823 Zoë 824 Zoë 825 Zoë 826 Zoë 827 Zoë 828 Zoë 829 Zoë 830 Zoë 831 Zoë 832 Zoë 833 Zoë 834 Zoë 835 Zoë 836 Zoë 837 Zoë 838 Zoë 839 Zoë 840 Zoë 841 Zoë 842 Zoë 843 Zoë 844 Zoë 845 Zoë 846 Zoë 847 Zoë 848 Zoë 849 Zoë 850 Zoë 851 Zoë 852 Zoë 853 Zoë 854 Zoë 855 Zoë 856 Zoë 857 Zoë 858 Zoë 859 Zoë 860 Zoë 861 Zoë 862 Zoë 863 Zoë 864 Zoë 865 Zoë 866 Zoë 867 Zoë 868 Zoë 869 Zoë 870 Zoë 871 Zoë 872 Zoë 873 Zoë 874 Zoë 875 Zoë 876 Zoë 877 Zoë 878 Zoë 879 Zoë 880 Zoë 881 Zoë 882 Zoë 883 Zoë 884 Zoë 885 Zoë 886 Zoë 887 Zoë 888 Zoë 889 Zoë 890 Zoë 891 Zoë 892 Zoë 893 Zoë 894 Zoë 895 Zoë 896 Zoë 897 Zoë 898 Zoë 899 Zoë 900 Zoë 901 Zoë 902 Zoë 903 Zoë 904 Zoë 905 Zoë 906 Zoë 907 Zoë 908 Zoë 909 Zoë 910 Zoë 911 Zoë 912 Zoë 913 Zoë 914 Zoë 915 Zoë 916 Zoë 917 Zoë 918 Zoë 919 Zoë 920 Zoë 921 Zoë 922 Zoë 923 Zoë 924 Zoë 925 Zoë 926 Zoë 927 Zoë 928 Zoë 929 Zoë 930 Zoë 931 Zoë 932 Zoë 933 Zoë 934 Zoë 935 Zoë 936 Zoë 937 Zoë 938 Zoë 939 Zoë 940 Zoë 941 Zoë 942 Zoë 943 Zoë 944 Zoë 945 Zoë 946 Zoë 947 Zoë 948 Zoë 949 Zoë 950 Zoë 951 Zoë 952 Zoë 953 Zoë 954 Zoë 955 Zoë 956 Zoë 957 Zoë 958 Zoë 959 Zoë 960 Zoë 961 Zoë 962 Zoë 963 Zoë 964 Zoë 965 Zoë 966 Zoë 967 Zoë 968 Zoë 969 Zoë 970 Zoë 971 Zoë 972 Zoë 973 Zoë 974 Zoë 975 Zoë 976 Zoë 977 Zoë 978 Zoë 979 Zoë 980 Zoë 981 Zoë 982 Zoë 983 Zoë 984 Zoë 985 Zoë 986 Zoë 987 Zoë 988 Zoë 989 Zoë 990 Zoë 991 Zoë 992 Zoë 993 Zoë 994 Zoë 995 Zoë 996 Zoë 997 Zoë 998 Zoë 999 Zoë 1000 Zoë 1001 Zoë 1002 Zoë 1003 Zoë 1004 Zoë 1005 Zoë 1006 Zoë 1007 Zoë 1008 Zoë 1009 Zoë 1010 Zoë 1011 Zoë 1012 Zoë 1013 Zoë 1014 Zoë 1015 Zoë 1016 Zoë 1017 Zoë 1018 Zoë 1019 Zoë 1020 Zoë 1021 Zoë 1022 Zoë 1023 Zoë 1024 Zoë 1025 Zoë 1026 Zoë 1027 Zoë 1028 Zoë 1029 Zoë 1030 Zoë 1031 Zoë 1032 Zoë 1033 Zoë 1034 Zoë 1035 Zoë 1036 Zoë 1037 Zoë 1038 Zoë 1039 Zoë 1040 Zoë 1041 Zoë 1042 Zoë 1043 Zoë 1044 Zoë 1045 Zoë 1046 Zoë 1047 Zoë 1048 Zoë 1049 Zoë 1050 Zoë 1051 Zoë 1052 Zoë 1053 Zoë 1054 Zoë 1055 Zoë 1056 Zoë 1057 Zoë 1058 Zoë 1059 Zoë 1060 Zoë 1061 Zoë 1062 Zoë 1063 Zoë 1064 Zoë 1065 Zoë 1066 Zoë 1067 Zoë 1068 Zoë 1069 Zoë 1070 Zoë 1071 Zoë 1072 Zoë 1073 Zoë 1074 Zoë 1075 Zoë 1076 Zoë 1077 Zoë 1078 Zoë 1079 Zoë 1080 Zoë 1081 Zoë 1082 Zoë 1083 Zoë 1084 Zoë 1085 Zoë 1086 Zoë 1087 Zoë 1088 Zoë 1089 Zoë 1090 Zoë 1091 Zoë 1092 Zoë 1093 Zoë 1094 Zoë 1095 Zoë 1096 Zoë 1097 Zoë 1098 Zoë 1099 Zoë 1100 Zoë 1101 Zoë 1102 Zoë 1103 Zoë 1104 Zoë 1105 Zoë 1106 Zoë 1107 Zoë 1108 Zoë 1109 Zoë 1110 Zoë 1111 Zoë 1112 Zoë 1113 Zoë 1114 Zoë 1115 Zoë 1116 Zoë 1117 Zoë 1118 Zoë 1119 Zoë 1120 Zoë 1121 Zoë 1122 Zoë 1123 Zoë 1124 Zoë 1125 Zoë 1126 Zoë 1127 Zoë 1128 Zoë 1129 Zoë 1130 Zoë 1131 Zoë 1132 Zoë 1133 Zoë 1134 Zoë 1135 Zoë 1136 Zoë 1137 Zoë 1138 Zoë 1139 Zoë 1140 Zoë 1141 Zoë 1142 Zoë 1143 Zoë 1144 Zoë 1145 Zoë 1146 Zoë 1147 Zoë 1148 Zoë 1149 Zoë 1150 Zoë 1151 Zoë 1152 Zoë 1153 Zoë 1154 Zoë 1155 Zoë 1156 Zoë 1157 Zoë 1158 Zoë 1159 Zoë 1160 Zoë 1161 Zoë 1162 Zoë 1163 Zoë 1164 Zoë 1165 Zoë 1166 Zoë 1167 Zoë 1168 Zoë 1169 Zoë 1170 Zoë 1171 Zoë 1172 Zoë 1173 Zoë 1174 Zoë 1175 Zoë 1176 Zoë 1177 Zoë 1178 Zoë 1179 Zoë 1180 Zoë 1181 Zoë 1182 Zoë 1183 Zoë 1184 Zoë 1185 Zoë 1186 Zoë 1187 Zoë 1188 Zoë 1189 Zoë 1190 Zoë 1191 Zoë 1192 Zoë 1193 Zoë 1194 Zoë 1195 Zoë 1196 Zoë 1197 Zoë 1198 Zoë 1199","answer":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zoë 154 Zoë 155 Zoë 156 Zoë 157 Zoë 158 Zoë 159 Zoë 160 Zoë 161 Zoë 162 Zoë 163 Zoë 164 Zoë 165 Zoë 166 Zoë 167 Zoë 168 Zoë 169 Zoë 170 Zoë 171 Zoë 172 Zoë 173 Zoë 174 Zoë 175 Zoë 176 Zoë 177 Zoë 178 Zoë 179 Zoë 180 Zoë 181 Zoë 182 Zoë 183 Zoë 184 Zoë 185 Zoë 186 Zoë 187 Zoë 188 Zoë 189 Zoë 190 Zoë 191 Zoë 192 Zoë 193 Zoë 194 Zoë 195 Zoë 196 Zoë 197 Zoë 198 Zoë 199 Zoë 200 Zoë 201 Zoë 202 Zoë 203 Zoë 204 Zoë 205 Zoë 206 Zoë 207 Zoë 208 Zoë 209 Zoë 210 Zoë 211 Zoë 212 Zoë 213 Zoë 214 Zoë 215 Zoë 216 Zoë 217 Zoë 218 Zoë 219 Zoë 220 Zoë 221 Zoë 222 Zoë 223 Zoë 224 Zoë 225 Zoë 226 Zoë 227 Zoë 228 Zoë 229 Zoë 230 Zoë 231 Zoë 232 Zoë 233 Zoë 234 Zoë 235 Zoë 236 Zoë 237 Zoë 238 Zoë 239 Zoë 240 Zoë 241 Zoë 242 Zoë 243 Zoë 244 Zoë 245 Zoë 246 Zoë 247 Zoë 248 Zoë 249 Zoë 250 Zoë 251 Zoë 252 Zoë 253 Zoë 254 Zoë 255 Zoë 256 Zoë 257 Zoë 258 Zoë 259 Zoë 260 Zoë 261 Zoë 262 Zoë 263 Zoë 264 Zoë 265 Zoë 266 Zoë 267 Zoë 268 Zoë 269 Zoë 270 Zoë 271 Zoë 272 Zoë 273 Zoë 274 Zoë 275 Zoë 276 Zoë 277 Zoë 278 Zoë 279 Zoë 280 Zoë 281 Zoë 282 Zoë 283 Zoë 284 Zoë 285 Zoë 286 Zoë 287 Zoë 288 Zoë 289 Zoë 290 Zoë 291 Zoë 292 Zoë 293 Zoë 294 Zoë 295 Zoë 296 Zoë 297 Zoë 298 Zoë 299 Zoë 300 Zoë 301 Zoë 302 Zoë 303 Zoë 304 Zoë 305 Zoë 306 Zoë 307 Zoë 308 Zoë 309 Zoë 310 Zoë 311 Zoë 312 Zoë 313 Zoë 314 Zoë 315 Zoë 316 Zoë 317 Zoë 318 Zoë 319 Zoë 320 Zoë 321 Zoë 322 Zoë 323 Zoë 324 Zoë 325 Zoë 326 Zoë 327 Zoë 328 Zoë 329 Zoë 330 Zoë 331 Zoë 332 Zoë 333 Zoë 334 Zoë 335 Zoë 336 Zoë 337 Zoë 338 Zoë 339 Zoë 340 Zoë 341 Zoë 342 Zoë 343 Zoë 344 Zoë 345 Zoë 346 Zoë 347 Zoë 348 Zoë 349 Zoë 350 Zoë 351 Zoë 352 Zoë 353 Zoë 354 Zoë 355 Zoë 356 Zoë 357 Zoë 358 Zoë 359 Zoë 360 Zoë 361 Zoë 362 Zoë 363 Zoë 364 Zoë 365 Zoë 366 Zoë 367 Zoë 368 Zoë 369 Zoë 370 Zoë 371 Zoë 372 Zoë 373 Zoë 374 Zoë 375 Zoë 376 Zoë 377 Zoë 378 Zoë 379 Zoë 380 Zoë 381 Zoë 382 Zoë 383 Zoë 384 Zoë 385 Zoë 386 Zoë 387 Zoë 388 Zoë 389 Zoë 390 Zoë 391 Zoë 392 Zoë 393 Zoë 394 Zoë 395 Zoë 396 Zoë 397 Zoë 398 Zoë 399 Zoë 400 Zoë 401 Zoë 402 Zoë 403 Zoë 404 Zoë 405 Zoë 406 Zoë 407 Zoë 408 Zoë 409 Zoë 410 Zoë 411 Zoë 412 Zoë 413 Zoë 414 Zoë 415 Zoë 416 Zoë 417 Zoë 418 Zoë 419 Zoë 420 Zoë 421 Zoë 422 Zoë 423 Zoë 424 Zoë 425 Zoë 426 Zoë 427 Zoë 428 Zoë 429 Zoë 430 Zoë 431 Zoë 432 Zoë 433 Zoë 434 Zoë 435 Zoë 436 Zoë 437 Zoë 438 Zoë 439 Zoë 440 Zoë 441 Zoë 442 Zoë 443 Zoë 444 Zoë 445 Zoë 446 Zoë 447 Zoë 448 Zoë 449 Zoë 450 Zoë 451 Zoë 452 Zoë 453 Zoë 454 Zoë 455 Zoë 456 Zoë 457 Zoë 458 Zoë 459 Zoë 460 Zoë 461 Zoë 462 Zoë 463 Zoë 464 Zoë 465 Zoë 466 Zoë 467 Zoë 468 Zoë 469 Zoë 470 Zoë 471 Zoë 472 Zoë 473 Zoë 474 Zoë 475 Zoë 476 Zoë 477 Zoë 478 Zoë 479 Zoë 480 Zoë 481 Zoë 482 Zoë 483 Zoë 484 Zoë 485 Zoë 486 Zoë 487 Zoë 488 Zoë 489 Zoë 490 Zoë 491 Zoë 492 Zoë 493 Zoë 494 Zoë 495 Zoë 496 Zoë 497 Zoë 498 Zoë 499 Zoë 500 Zoë 501 Zoë 502 Zoë 503 Zoë 504 Zoë 505 Zoë 506 Zoë 507 Zoë 508 Zoë 509 Zoë 510 Zoë 511 Zoë 512 Zoë 513 Zoë 514 Zoë 515 Zoë 516 Zoë 517 Zoë 518 Zoë 519 Zoë 520 Zoë 521 Zoë 522 Zoë 523 Zoë 524 Zoë 525 Zoë 526 Zoë 527 Zoë 528 Zoë 529 Zoë 530 Zoë 531 Zoë 532 Zoë 533 Zoë 534 Zoë 535 Zoë 536 Zoë 537 Zoë 538 Zoë 539 Zoë 540 Zoë 541 Zoë 542 Zoë 543 Zoë 544 Zoë 545 Zoë 546 Zoë 547 Zoë 548 Zoë 549 Zoë 550 Zoë 551 Zoë 552 Zoë 553 Zoë 554 Zoë 555 Zoë 556 Zoë 557 Zoë 558 Zoë 559 Zoë 560 Zoë 561 Zoë 562 Zoë 563 Zoë 564 Zoë 565 Zoë 566 Zoë 567 Zoë 568 Zoë 569 Zoë 570 Zoë 571 Zoë 572 Zoë 573 Zoë 574 Zoë 575 Zoë 576 Zoë 577 Zoë 578 Zoë 579 Zoë 580 Zoë 581 Zoë 582 Zoë 583 Zoë 584 Zoë 585 Zoë 586 Zoë 587 Zoë 588 Zoë 589 Zoë 590 Zoë 591 Zoë 592 Zoë 593 Zoë 594 Zoë 595 Zoë 596 Zoë 597 Zoë 598 Zoë 599 Zoë 600 Zoë 601 Zoë 602 Zoë 603 Zoë 604 Zoë 605 Zoë 606 Zoë 607 Zoë 608 Zoë 609 Zoë 610 Zoë 611 Zoë 612 Zoë 613 Zoë 614 Zoë 615 Zoë 616 Zoë 617 Zoë 618 Zoë 619 Zoë 620 Zoë 621 Zoë 622 Zoë 623 Zoë 624 Zoë 625 Zoë 626 Zoë 627 Zoë 628 Zoë 629 Zoë 630 Zoë 631 Zoë 632 Zoë 633 Zoë 634 Zoë 635 Zoë 636 Zoë 637 Zoë 638 Zoë 639 Zoë 640 Zoë 641 Zoë 642 Zoë 643 Zoë 644 Zoë 645 Zoë 646 Zoë 647 Zoë 648 Zoë 649 Zoë 650 Zoë 651 Zoë 652 Zoë 653 Zoë 654 Zoë 655 Zoë 656 Zoë 657 Zoë 658 Zoë 659 Zoë 660 Zoë 661 Zoë 662 Zoë 663 Zoë 664 Zoë 665 Zoë 666 Zoë 667 Zoë 668 Zoë 669 Zoë 670 Zoë 671 Zoë 672 Zoë 673 Zoë 674 Zoë 675 Zoë 676 Zoë 677 Zoë 678 Zoë 679 Zoë 680 Zoë 681 Zoë 682 Zoë 683 Zoë 684 Zoë 685 Zoë 686 Zoë 687 Zoë 688 Zoë 689 Zoë 690 Zoë 691 Zoë 692 Zoë 693 Zoë 694 Zoë 695 Zoë 696 Zoë 697 Zoë 698 Zoë 699 Zoë 700 Zoë 701 Zoë 702 Zoë 703 Zoë 704 Zoë 705 Zoë 706 Zoë 707 Zoë 708 Zoë 709 Zoë 710 Zoë 711 Zoë 712 Zoë 713 Zoë 714 Zoë 715 Zoë 716 Zoë 717 Zoë 718 Zoë 719 Zoë 720 Zoë 721 Zoë 722 Zoë 723 Zoë 724 Zoë 725 Zoë 726 Zoë 727 Zoë 728 Zoë 729 Zoë 730 Zoë 731 Zoë 732 Zoë 733 Zoë 734 Zoë 735 Zoë 736 Zoë 737 Zoë 738 Zoë 739 Zoë 740 Zoë 741 Zoë 742 Zoë 743 Zoë 744 Zoë 745 Zoë 746 Zoë 747 Zoë 748 Zoë 749 Zoë 750 Zoë 751 Zoë 752 Zoë 753 Zoë 754 Zoë 755 Zoë 756 Zoë 757 Zoë 758 Zoë 759 Zoë 760 Zoë 761 Zoë 762 Zoë 763 Zoë 764 Zoë 765 Zoë 766 Zoë 767 Zoë 768 Zoë 769 Zoë 770 Zoë 771 Zoë 772 Zoë 773 Zoë 774 Zoë 775 Zoë 776 Zoë 777 Zoë 778 Zoë 779 Zoë 780 Zoë 781 Zoë 782 Zoë 783 Zoë 784 Zoë 785 Zoë 786 Zoë 787 Zoë 788 Zoë 789 Zoë 790 Zoë 791 Zoë 792 Zoë 793 Zoë 794 Zoë 795 Zoë 796 Zoë 797 Zoë 798 Zoë 799 Zoë 800 Zoë 801 Zoë 802 Zoë 803 Zoë 804 Zoë 805 Zoë 806 Zoë 807 Zoë 808 Zoë 809 Zoë 810 Zoë 811 Zoë 812 Zoë 813 Zoë 814 Zoë 815 Zoë 816 Zoë 817 Zoë 818 Zoë 819 Zoë 820 Zoë 821 Zoë 822 Zoë 823 Zoë 824 Zoë 825 Zoë 826 Zoë 827 Zoë 828 Zoë 829 Zoë 830 Zoë 831 Zoë 832 Zoë 833 Zoë 834 Zoë 835 Zoë 836 Zoë 837 Zoë 838 Zoë 839 Zoë 840 Zoë 841 Zoë 842 Zoë 843 Zoë 844 Zoë 845 Zoë 846 Zoë 847 Zoë 848 Zoë 849 Zoë 850 Zoë 851 Zoë 852 Zoë 853 Zoë 854 Zoë 855 Zoë 856 Zoë 857 Zoë 858 Zoë 859 Zoë 860 Zoë 861 Zoë 862 Zoë 863 Zoë 864 Zoë 865 Zoë 866 Zoë 867 Zoë 868 Zoë 869 Zoë 870 Zoë 871 Zoë 872 Zoë 873 Zoë 874 Zoë 875 Zoë 876 Zoë 877 Zoë 878 Zoë 879 Zoë 880 Zoë 881 Zoë 882 Zoë 883 Zoë 884 Zoë 885 Zoë 886 Zoë 887 Zoë 888 Zoë 889 Zoë 890 Zoë 891 Zoë 892 Zoë 893 Zoë 894 Zoë 895 Zoë 896 Zoë 897 Zoë 898 Zoë 899 Zoë 900 Zoë 901 Zoë 902 Zoë 903 Zoë 904 Zoë 905 Zoë 906 Zoë 907 Zoë 908 Zoë 909 Zoë 910 Zoë 911 Zoë 912 Zoë 913 Zoë 914 Zoë 915 Zoë 916 Zoë 917 Zoë 918 Zoë 919 Zoë 920 Zoë 921 Zoë 922 Zoë 923 Zoë 924 Zoë 925 Zoë 926 Zoë 927 Zoë 928 Zoë 929 Zoë 930 Zoë 931 Zoë 932 Zoë 933 Zoë 934 Zoë 935 Zoë 936 Zoë 937 Zoë 938 Zoë 939 Zoë 940 Zoë 941 Zoë 942 Zoë 943 Zoë 944 Zoë 945 Zoë 946 Zoë 947 Zoë 948 Zoë 949 Zoë 950 Zoë 951 Zoë 952 Zoë 953 Zoë 954 Zoë 955 Zoë 956 Zoë 957 Zoë 958 Zoë 959 Zoë 960 Zoë 961 Zoë 962 Zoë 963 Zoë 964 Zoë 965 Zoë 966 Zoë 967 Zoë 968 Zoë 969 Zoë 970 Zoë 971 Zoë 972 Zoë 973 Zoë 974 Zoë 975 Zoë 976 Zoë 977 Zoë 978 Zoë 979 Zoë 980 Zoë 981 Zoë 982 Zoë 983 Zoë 984 Zoë 985 Zoë 986 Zoë 987 Zoë 988 Zoë 989 Zoë 990 Zoë 991 Zoë 992 Zoë 993 Zoë 994 Zoë 995 Zoë 996 Zoë 997 Zoë 998 Zoë 999 Zoë 1000 Zoë 1001 Zoë 1002 Zoë 1003 Zoë 1004 Zoë 1005 Zoë 1006 Zoë 1007 Zoë 1008 Zoë 1009 Zoë 1010 Zoë 1011 Zoë 1012 Zoë 1013 Zoë 1014 Zoë 1015 Zoë 1016 Zoë 1017 Zoë 1018 Zoë 1019 Zoë 1020 Zoë 1021 Zoë 1022 Zoë 1023 Zoë 1024 Zoë 1025 Zoë 1026 Zoë 1027 Zoë 1028 Zoë 1029 Zoë 1030 Zoë 1031 Zoë 1032 Zoë 1033 Zoë 1034 Zoë 1035 Zoë 1036 Zoë 1037 Zoë 1038 Zoë 1039 Zoë 1040 Zoë 1041 Zoë 1042 Zoë 1043 Zoë 1044 Zoë 1045 Zoë 1046 Zoë 1047 Zoë 1048 Zoë 1049 Zoë 1050 Zoë 1051 Zoë 1052 Zoë 1053 Zoë 1054 Zoë 1055 Zoë 1056 Zoë 1057 Zoë 1058 Zoë 1059 Zoë 1060 Zoë 1061 Zoë 1062 Zoë 1063 Zoë 1064 Zoë 1065 Zoë 1066 Zoë 1067 Zoë 1068 Zoë 1069 Zoë 1070 Zoë 1071 Zoë 1072 Zoë 1073 Zoë 1074 Zoë 1075 Zoë 1076 Zoë 1077 Zoë 1078 Zoë 1079 Zoë 1080 Zoë 1081 Zoë 1082 Zoë 1083 Zoë 1084 Zoë 1085 Zoë 1086 Zoë 1087 Zoë 1088 Zoë 1089 Zoë 1090 Zoë 1091 Zoë 1092 Zoë 1093 Zoë 1094 Zoë 1095 Zoë 1096 Zoë 1097 Zoë 1098 Zoë 1099 Zoë 1100 Zoë 1101 Zoë 1102 Zoë 1103 Zoë 1104 Zoë 1105 Zoë 1106 Zoë 1107 Zoë 1108 Zoë 1109 Zoë 1110 Zoë 1111 Zoë 1112 Zoë 1113 Zoë 1114 Zoë 1115 Zoë 1116 Zoë 1117 Zoë 1118 Zoë 1119 Zoë 1120 Zoë 1121 Zoë 1122 Zoë 1123 Zoë 1124 Zoë 1125 Zoë 1126 Zoë 1127 Zoë 1128 Zoë 1129 Zoë 1130 Zoë 1131 Zoë 1132 Zoë 1133 Zoë 1134 Zoë 1135 Zoë 1136 Zoë 1137 Zoë 1138 Zoë 1139 Zoë 1140 Zoë 1141 Zoë 1142 Zoë 1143 Zoë 1144 Zoë 1145 Zoë 1146 Zoë 1147 Zoë 1148 Zoë 1149 Zoë 1150 Zoë 1151 Zoë 1152 Zoë 1153 Zoë 1154 Zoë 1155 Zoë 1156 Zoë 1157 Zoë 1158 Zoë 1159 Zoë 1160 Zoë 1161 Zoë 1162 Zoë 1163 Zoë 1164 Zoë 1165 Zoë 1166 Zoë 1167 Zoë 1168 Zoë 1169 Zoë 1170 Zoë 1171 Zoë 1172 Zoë 1173 Zoë 1174 Zoë 1175 Zoë 1176 Zoë 1177 Zoë 1178 Zoë 1179 Zoë 1180 Zoë 1181 Zoë 1182 Zoë 1183 Zoë 1184 Zoë 1185 Zoë 1186 Zoë 1187 Zoë 1188 Zoë 1189 Zoë 1190 Zoë 1191 Zoë 1192 Zoë 1193 Zoë 1194 Zoë 1195 Zoë 1196 Zoë 1197 Zoë 1198 Zoë 1199 after 0, visit 1"}', '{"id":"0f938554d0303b7dc27cf1b16240b210","context_id":"fb89044ae5a107022b702c7ab47ce035","state":"completed","updated":1798705705.448693,"messages":[{"id":"d442cadbc53cadc684aa80aa0f625933","text":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zoë 154 Zoë 155 Zoë 156 Zoë 157 Zoë 158 Zoë 159 Zoë 160 Zoë 161 Zoë 162 Zoë 163 Zoë 164 Zoë 165 Zoë 166 Zoë 167 Zoë 168 Zoë 169 Zoë 170 Zoë 171 Zoë 172 Zoë 173 Zoë 174 Zoë 175 Zoë 176 Zoë 177 Zoë 178 Zoë 179 Zoë 180 Zoë 181 Zoë 182 Zoë 183 Zoë 184 Zoë 185 Zoë 186 Zoë 187 Zoë 188 Zoë 189 Zoë 190 Zoë 191 Zoë 192 Zoë 193 Zoë 194 Zoë 195 Zoë 196 Zoë 197 Zoë 198 Zoë 199 Zoë 200 Zoë 201 Zoë 202 Zoë 203 Zoë 204 Zoë 205 Zoë 206 Zoë 207 Zoë 208 Zoë 209 Zoë 210 Zoë 211 Zoë 212 Zoë 213 Zoë 214 Zoë 215 Zoë 216 Zoë 217 Zoë 218 Zoë 219 Zoë 220 Zoë 221 Zoë 222 Zoë 223 Zoë 224 Zoë 225 Zoë 226 Zoë 227 Zoë 228 Zoë 229 Zoë 230 Zoë 231 Zoë 232 Zoë 233 Zoë 234 Zoë 235 Zoë 236 Zoë 237 Zoë 238 Zoë 239 Zoë 240 Zoë 241 Zoë 242 Zoë 243 Zoë 244 Zoë 245 Zoë 246 Zoë 247 Zoë 248 Zoë 249 Zoë 250 Zoë 251 Zoë 252 Zoë 253 Zoë 254 Zoë 255 Zoë 256 Zoë 257 Zoë 258 Zoë 259 Zoë 260 Zoë 261 Zoë 262 Zoë 263 Zoë 264 Zoë 265 Zoë 266 Zoë 267 Zoë 268 Zoë 269 Zoë 270 Zoë 271 Zoë 272 Zoë 273 Zoë 274 Zoë 275 Zoë 276 Zoë 277 Zoë 278 Zoë 279 Zoë 280 Zoë 281 Zoë 282 Zoë 283 Zoë 284 Zoë 285 Zoë 286 Zoë 287 Zoë 288 Zoë 289 Zoë 290 Zoë 291 Zoë 292 Zoë 293 Zoë 294 Zoë 295 Zoë 296 Zoë 297 Zoë 298 Zoë 299 Zoë 300 Zoë 301 Zoë 302 Zoë 303 Zoë 304 Zoë 305 Zoë 306 Zoë 307 Zoë 308 Zoë 309 Zoë 310 Zoë 311 Zoë 312 Zoë 313 Zoë 314 Zoë 315 Zoë 316 Zoë 317 Zoë 318 Zoë 319 Zoë 320 Zoë 321 Zoë 322 Zoë 323 Zoë 324 Zoë 325 Zoë 326 Zoë 327 Zoë 328 Zoë 329 Zoë 330 Zoë 331 Zoë 332 Zoë 333 Zoë 334 Zoë 335 Zoë 336 Zoë 337 Zoë 338 Zoë 339 Zoë 340 Zoë 341 Zoë 342 Zoë 343 Zoë 344 Zoë 345 Zoë 346 Zoë 347 Zoë 348 Zoë 349 Zoë 350 Zoë 351 Zoë 352 Zoë 353 Zoë 354 Zoë 355 Zoë 356 Zoë 357 Zoë 358 Zoë 359 Zoë 360 Zoë 361 Zoë 362 Zoë 363 Zoë 364 Zoë 365 Zoë 366 Zoë 367 Zoë 368 Zoë 369 Zoë 370 Zoë 371 Zoë 372 Zoë 373 Zoë 374 Zoë 375 Zoë 376 Zoë 377 Zoë 378 Zoë 379 Zoë 380 Zoë 381 Zoë 382 Zoë 383 Zoë 384 Zoë 385 Zoë 386 Zoë 387 Zoë 388 Zoë 389 Zoë 390 Zoë 391 Zoë 392 Zoë 393 Zoë 394 Zoë 395 Zoë 396 Zoë 397 Zoë 398 Zoë 399 Zoë 400 Zoë 401 Zoë 402 Zoë 403 Zoë 404 Zoë 405 Zoë 406 Zoë 407 Zoë 408 Zoë 409 Zoë 410 Zoë 411 Zoë 412 Zoë 413 Zoë 414 Zoë 415 Zoë 416 Zoë 417 Zoë 418 Zoë 419 Zoë 420 Zoë 421 Zoë 422 Zoë 423 Zoë 424 Zoë 425 Zoë 426 Zoë 427 Zoë 428 Zoë 429 Zoë 430 Zoë 431 Zoë 432 Zoë 433 Zoë 434 Zoë 435 Zoë 436 Zoë 437 Zoë 438 Zoë 439 Zoë 440 Zoë 441 Zoë 442 Zoë 443 Zoë 444 Zoë 445 Zoë 446 Zoë 447 Zoë 448 Zoë 449 Zoë 450 Zoë 451 Zoë 452 Zoë 453 Zoë 454 Zoë 455 Zoë 456 Zoë 457 Zoë 458 Zoë 459 Zoë 460 Zoë 461 Zoë 462 Zoë 463 Zoë 464 Zoë 465 Zoë 466 Zoë 467 Zoë 468 Zoë 469 Zoë 470 Zoë 471 Zoë 472 Zoë 473 Zoë 474 Zoë 475 Zoë 476 Zoë 477 Zoë 478 Zoë 479 Zoë 480 Zoë 481 Zoë 482 Zoë 483 Zoë 484 Zoë 485 Zoë 486 Zoë 487 Zoë 488 Zoë 489 Zoë 490 Zoë 491 Zoë 492 Zoë 493 Zoë 494 Zoë 495 Zoë 496 Zoë 497 Zoë 498 Zoë 499 Zoë 500 Zoë 501 Zoë 502 Zoë 503 Zoë 504 Zoë 505 Zoë 506 Zoë 507 Zoë 508 Zoë 509 Zoë 510 Zoë 511 Zoë 512 Zoë 513 Zoë 514 Zoë 515 Zoë 516 Zoë 517 Zoë 518 Zoë 519 Zoë 520 Zoë 521 Zoë 522 Zoë 523 Zoë 524 Zoë 525 Zoë 526 Zoë 527 Zoë 528 Zoë 529 Zoë 530 Zoë 531 Zoë 532 Zoë 533 Zoë 534 Zoë 535 Zoë 536 Zoë 537 Zoë 538 Zoë 539 Zoë 540 Zoë 541 Zoë 542 Zoë 543 Zoë 544 Zoë 545 Zoë 546 Zoë 547 Zoë 548 Zoë 549 Zoë 550 Zoë 551 Zoë 552 Zoë 553 Zoë 554 Zoë 555 Zoë 556 Zoë 557 Zoë 558 Zoë 559 Zoë 560 Zoë 561 Zoë 562 Zoë 563 Zoë 564 Zoë 565 Zoë 566 Zoë 567 Zoë 568 Zoë 569 Zoë 570 Zoë 571 Zoë 572 Zoë 573 Zoë 574 Zoë 575 Zoë 576 Zoë 577 Zoë 578 Zoë 579 Zoë 580 Zoë 581 Zoë 582 Zoë 583 Zoë 584 Zoë 585 Zoë 586 Zoë 587 Zoë 588 Zoë 589 Zoë 590 Zoë 591 Zoë 592 Zoë 593 Zoë 594 Zoë 595 Zoë 596 Zoë 597 Zoë 598 Zoë 599 Zoë 600 Zoë 601 Zoë 602 Zoë 603 Zoë 604 Zoë 605 Zoë 606 Zoë 607 Zoë 608 Zoë 609 Zoë 610 Zoë 611 Zoë 612 Zoë 613 Zoë 614 Zoë 615 Zoë 616 Zoë 617 Zoë 618 Zoë 619 Zoë 620 Zoë 621 Zoë 622 Zoë 623 Zoë 624 Zoë 625 Zoë 626 Zoë 627 Zoë 628 Zoë 629 Zoë 630 Zoë 631 Zoë 632 Zoë 633 Zoë 634 Zoë 635 Zoë 636 Zoë 637 Zoë 638 Zoë 639 Zoë 640 Zoë 641 Zoë 642 Zoë 643 Zoë 644 Zoë 645 Zoë 646 Zoë 647 Zoë 648 Zoë 649 Zoë 650 Zoë 651 Zoë 652 Zoë 653 Zoë 654 Zoë 655 Zoë 656 Zoë 657 Zoë 658 Zoë 659 Zoë 660 Zoë 661 Zoë 662 Zoë 663 Zoë 664 Zoë 665 Zoë 666 Zoë 667 Zoë 668 Zoë 669 Zoë 670 Zoë 671 Zoë 672 Zoë 673 Zoë 674 Zoë 675 Zoë 676 Zoë 677 Zoë 678 Zoë 679 Zoë 680 Zoë 681 Zoë 682 Zoë 683 Zoë 684 Zoë 685 Zoë 686 Zoë 687 Zoë 688 Zoë 689 Zoë 690 Zoë 691 Zoë 692 Zoë 693 Zoë 694 Zoë 695 Zoë 696 Zoë 697 Zoë 698 Zoë 699 Zoë 700 Zoë 701 Zoë 702 Zoë 703 Zoë 704 Zoë 705 Zoë 706 Zoë 707 Zoë 708 Zoë 709 Zoë 710 Zoë 711 Zoë 712 Zoë 713 Zoë 714 Zoë 715 Zoë 716 Zoë 717 Zoë 718 Zoë 719 Zoë 720 Zoë 721 Zoë 722 Zoë 723 Zoë 724 Zoë 725 Zoë 726 Zoë 727 Zoë 728 Zoë 729 Zoë 730 Zoë 731 Zoë 732 Zoë 733 Zoë 734 Zoë 735 Zoë 736 Zoë 737 Zoë 738 Zoë 739 Zoë 740 Zoë 741 Zoë 742 Zoë 743 Zoë 744 Zoë 745 Zoë 746 Zoë 747 Zoë 748 Zoë 749 Zoë 750 Zoë 751 Zoë 752 Zoë 753 Zoë 754 Zoë 755 Zoë 756 Zoë 757 Zoë 758 Zoë 759 Zoë 760 Zoë 761 Zoë 762 Zoë 763 Zoë 764 Zoë 765 Zoë 766 Zoë 767 Zoë 768 Zoë 769 Zoë 770 Zoë 771 Zoë 772 Zoë 773 Zoë 774 Zoë 775 Zoë 776 Zoë 777 Zoë 778 Zoë 779 Zoë 780 Zoë 781 Zoë 782 Zoë 783 Zoë 784 Zoë 785 Zoë 786 Zoë 787 Zoë 788 Zoë 789 Zoë 790 Zoë 791 Zoë 792 Zoë 793 Zoë 794 Zoë 795 Zoë 796 Zoë 797 Zoë 798 Zoë 799 Zoë 800 Zoë 801 Zoë 802 Zoë 803 Zoë 804 Zoë 805 Zoë 806 Zoë 807 Zoë 808 Zoë 809 Zoë 810 Zoë 811 Zoë 812 Zoë 813 Zoë 814 Zoë 815 Zoë 816 Zoë 817 Zoë 818 Zoë 819 Zoë 820 Zoë 821 Zoë 822 Zoë 823 Zoë 824 Zoë 825 Zoë 826 Zoë 827 Zoë 828 Zoë 829 Zoë 830 Zoë 831 Zoë 832 Zoë 833 Zoë 834 Zoë 835 Zoë 836 Zoë 837 Zoë 838 Zoë 839 Zoë 840 Zoë 841 Zoë 842 Zoë 843 Zoë 844 Zoë 845 Zoë 846 Zoë 847 Zoë 848 Zoë 849 Zoë 850 Zoë 851 Zoë 852 Zoë 853 Zoë 854 Zoë 855 Zoë 856 Zoë 857 Zoë 858 Zoë 859 Zoë 860 Zoë 861 Zoë 862 Zoë 863 Zoë 864 Zoë 865 Zoë 866 Zoë 867 Zoë 868 Zoë 869 Zoë 870 Zoë 871 Zoë 872 Zoë 873 Zoë 874 Zoë 875 Zoë 876 Zoë 877 Zoë 878 Zoë 879 Zoë 880 Zoë 881 Zoë 882 Zoë 883 Zoë 884 Zoë 885 Zoë 886 Zoë 887 Zoë 888 Zoë 889 Zoë 890 Zoë 891 Zoë 892 Zoë 893 Zoë 894 Zoë 895 Zoë 896 Zoë 897 Zoë 898 Zoë 899 Zoë 900 Zoë 901 Zoë 902 Zoë 903 Zoë 904 Zoë 905 Zoë 906 Zoë 907 Zoë 908 Zoë 909 Zoë 910 Zoë 911 Zoë 912 Zoë 913 Zoë 914 Zoë 915 Zoë 916 Zoë 917 Zoë 918 Zoë 919 Zoë 920 Zoë 921 Zoë 922 Zoë 923 Zoë 924 Zoë 925 Zoë 926 Zoë 927 Zoë 928 Zoë 929 Zoë 930 Zoë 931 Zoë 932 Zoë 933 Zoë 934 Zoë 935 Zoë 936 Zoë 937 Zoë 938 Zoë 939 Zoë 940 Zoë 941 Zoë 942 Zoë 943 Zoë 944 Zoë 945 Zoë 946 Zoë 947 Zoë 948 Zoë 949 Zoë 950 Zoë 951 Zoë 952 Zoë 953 Zoë 954 Zoë 955 Zoë 956 Zoë 957 Zoë 958 Zoë 959 Zoë 960 Zoë 961 Zoë 962 Zoë 963 Zoë 964 Zoë 965 Zoë 966 Zoë 967 Zoë 968 Zoë 969 Zoë 970 Zoë 971 Zoë 972 Zoë 973 Zoë 974 Zoë 975 Zoë 976 Zoë 977 Zoë 978 Zoë 979 Zoë 980 Zoë 981 Zoë 982 Zoë 983 Zoë 984 Zoë 985 Zoë 986 Zoë 987 Zoë 988 Zoë 989 Zoë 990 Zoë 991 Zoë 992 Zoë 993 Zoë 994 Zoë 995 Zoë 996 Zoë 997 Zoë 998 Zoë 999 Zoë 1000 Zoë 1001 Zoë 1002 Zoë 1003 Zoë 1004 Zoë 1005 Zoë 1006 Zoë 1007 Zoë 1008 Zoë 1009 Zoë 1010 Zoë 1011 Zoë 1012 Zoë 1013 Zoë 1014 Zoë 1015 Zoë 1016 Zoë 1017 Zoë 1018 Zoë 1019 Zoë 1020 Zoë 1021 Zoë 1022 Zoë 1023 Zoë 1024 Zoë 1025 Zoë 1026 Zoë 1027 Zoë 1028 Zoë 1029 Zoë 1030 Zoë 1031 Zoë 1032 Zoë 1033 Zoë 1034 Zoë 1035 Zoë 1036 Zoë 1037 Zoë 1038 Zoë 1039 Zoë 1040 Zoë 1041 Zoë 1042 Zoë 1043 Zoë 1044 Zoë 1045 Zoë 1046 Zoë 1047 Zoë 1048 Zoë 1049 Zoë 1050 Zoë 1051 Zoë 1052 Zoë 1053 Zoë 1054 Zoë 1055 Zoë 1056 Zoë 1057 Zoë 1058 Zoë 1059 Zoë 1060 Zoë 1061 Zoë 1062 Zoë 1063 Zoë 1064 Zoë 1065 Zoë 1066 Zoë 1067 Zoë 1068 Zoë 1069 Zoë 1070 Zoë 1071 Zoë 1072 Zoë 1073 Zoë 1074 Zoë 1075 Zoë 1076 Zoë 1077 Zoë 1078 Zoë 1079 Zoë 1080 Zoë 1081 Zoë 1082 Zoë 1083 Zoë 1084 Zoë 1085 Zoë 1086 Zoë 1087 Zoë 1088 Zoë 1089 Zoë 1090 Zoë 1091 Zoë 1092 Zoë 1093 Zoë 1094 Zoë 1095 Zoë 1096 Zoë 1097 Zoë 1098 Zoë 1099 Zoë 1100 Zoë 1101 Zoë 1102 Zoë 1103 Zoë 1104 Zoë 1105 Zoë 1106 Zoë 1107 Zoë 1108 Zoë 1109 Zoë 1110 Zoë 1111 Zoë 1112 Zoë 1113 Zoë 1114 Zoë 1115 Zoë 1116 Zoë 1117 Zoë 1118 Zoë 1119 Zoë 1120 Zoë 1121 Zoë 1122 Zoë 1123 Zoë 1124 Zoë 1125 Zoë 1126 Zoë 1127 Zoë 1128 Zoë 1129 Zoë 1130 Zoë 1131 Zoë 1132 Zoë 1133 Zoë 1134 Zoë 1135 Zoë 1136 Zoë 1137 Zoë 1138 Zoë 1139 Zoë 1140 Zoë 1141 Zoë 1142 Zoë 1143 Zoë 1144 Zoë 1145 Zoë 1146 Zoë 1147 Zoë 1148 Zoë 1149 Zoë 1150 Zoë 1151 Zoë 1152 Zoë 1153 Zoë 1154 Zoë 1155 Zoë 1156 Zoë 1157 Zoë 1158 Zoë 1159 Zoë 1160 Zoë 1161 Zoë 1162 Zoë 1163 Zoë 1164 Zoë 1165 Zoë 1166 Zoë 1167 Zoë 1168 Zoë 1169 Zoë 1170 Zoë 1171 Zoë 1172 Zoë 1173 Zoë 1174 Zoë 1175 Zoë 1176 Zoë 1177 Zoë 1178 Zoë 1179 Zoë 1180 Zoë 1181 Zoë 1182 Zoë 1183 Zoë 1184 Zoë 1185 Zoë 1186 Zoë 1187 Zoë 1188 Zoë 1189 Zoë 1190 Zoë 1191 Zoë 1192 Zoë 1193 Zoë 1194 Zoë 1195 Zoë 1196 Zoë 1197 Zoë 1198 Zoë 1199","data":null,"files":[{"name":"counts.txt","media_type":"text/plain","uri":"data:text/plain;base64,MCAxIDIgMyA0IDUgNiA3IDggOSAxMCAxMSAxMiAxMyAxNCAxNSAxNiAxNyAxOCAxOSAyMCAyMSAyMiAyMyAyNCAyNSAyNiAyNyAyOCAyOSAzMCAzMSAzMiAzMyAzNCAzNSAzNiAzNyAzOCAzOSA0MCA0MSA0MiA0MyA0NCA0NSA0NiA0NyA0OCA0OSA1MCA1MSA1MiA1MyA1NCA1NSA1NiA1NyA1OCA1OSA2MCA2MSA2MiA2MyA2NCA2NSA2NiA2NyA2OCA2OSA3MCA3MSA3MiA3MyA3NCA3NSA3NiA3NyA3OCA3OSA4MCA4MSA4MiA4MyA4NCA4NSA4NiA4NyA4OCA4OSA5MCA5MSA5MiA5MyA5NCA5NSA5NiA5NyA5OCA5OSAxMDAgMTAxIDEwMiAxMDMgMTA0IDEwNSAxMDYgMTA3IDEwOCAxMDkgMTEwIDExMSAxMTIgMTEzIDExNCAxMTUgMTE2IDExNyAxMTggMTE5IDEyMCAxMjEgMTIyIDEyMyAxMjQgMTI1IDEyNiAxMjcgMTI4IDEyOSAxMzAgMTMxIDEzMiAxMzMgMTM0IDEzNSAxMzYgMTM3IDEzOCAxMzkgMTQwIDE0MSAxNDIgMTQzIDE0NCAxNDUgMTQ2IDE0NyAxNDggMTQ5IDE1MCAxNTEgMTUyIDE1MyAxNTQgMTU1IDE1NiAxNTcgMTU4IDE1OSAxNjAgMTYxIDE2MiAxNjMgMTY0IDE2NSAxNjYgMTY3IDE2OCAxNjkgMTcwIDE3MSAxNzIgMTczIDE3NCAxNzUgMTc2IDE3NyAxNzggMTc5IDE4MCAxODEgMTgyIDE4MyAxODQgMTg1IDE4NiAxODcgMTg4IDE4OSAxOTAgMTkxIDE5MiAxOTMgMTk0IDE5NSAxOTYgMTk3IDE5OCAxOTkgMjAwIDIwMSAyMDIgMjAzIDIwNCAyMDUgMjA2IDIwNyAyMDggMjA5IDIxMCAyMTEgMjEyIDIxMyAyMTQgMjE1IDIxNiAyMTcgMjE4IDIxOSAyMjAgMjIxIDIyMiAyMjMgMjI0IDIyNSAyMjYgMjI3IDIyOCAyMjkgMjMwIDIzMSAyMzIgMjMzIDIzNCAyMzUgMjM2IDIzNyAyMzggMjM5IDI0MCAyNDEgMjQyIDI0MyAyNDQgMjQ1IDI0NiAyNDcgMjQ4IDI0OSAyNTAgMjUxIDI1MiAyNTMgMjU0IDI1NSAyNTYgMjU3IDI1OCAyNTkgMjYwIDI2MSAyNjIgMjYzIDI2NCAyNjUgMjY2IDI2NyAyNjggMjY5IDI3MCAyNzEgMjcyIDI3MyAyNzQgMjc1IDI3NiAyNzcgMjc4IDI3OSAyODAgMjgxIDI4MiAyODMgMjg0IDI4NSAyODYgMjg3IDI4OCAyODkgMjkwIDI5MSAyOTIgMjkzIDI5NCAyOTUgMjk2IDI5NyAyOTggMjk5IDMwMCAzMDEgMzAyIDMwMyAzMDQgMzA1IDMwNiAzMDcgMzA4IDMwOSAzMTAgMzExIDMxMiAzMTMgMzE0IDMxNSAzMTYgMzE3IDMxOCAzMTkgMzIwIDMyMSAzMjIgMzIzIDMyNCAzMjUgMzI2IDMyNyAzMjggMzI5IDMzMCAzMzEgMzMyIDMzMyAzMzQgMzM1IDMzNiAzMzcgMzM4IDMzOSAzNDAgMzQxIDM0MiAzNDMgMzQ0IDM0NSAzNDYgMzQ3IDM0OCAzNDkgMzUwIDM1MSAzNTIgMzUzIDM1NCAzNTUgMzU2IDM1NyAzNTggMzU5IDM2MCAzNjEgMzYyIDM2MyAzNjQgMzY1IDM2NiAzNjcgMzY4IDM2OSAzNzAgMzcxIDM3MiAzNzMgMzc0IDM3NSAzNzYgMzc3IDM3OCAzNzkgMzgwIDM4MSAzODIgMzgzIDM4NCAzODUgMzg2IDM4NyAzODggMzg5IDM5MCAzOTEgMzkyIDM5MyAzOTQgMzk1IDM5NiAzOTcgMzk4IDM5OSA0MDAgNDAxIDQwMiA0MDMgNDA0IDQwNSA0MDYgNDA3IDQwOCA0MDkgNDEwIDQxMSA0MTIgNDEzIDQxNCA0MTUgNDE2IDQxNyA0MTggNDE5IDQyMCA0MjEgNDIyIDQyMyA0MjQgNDI1IDQyNiA0MjcgNDI4IDQyOSA0MzAgNDMxIDQzMiA0MzMgNDM0IDQzNSA0MzYgNDM3IDQzOCA0MzkgNDQwIDQ0MSA0NDIgNDQzIDQ0NCA0NDUgNDQ2IDQ0NyA0NDggNDQ5IDQ1MCA0NTEgNDUyIDQ1MyA0NTQgNDU1IDQ1NiA0NTcgNDU4IDQ1OSA0NjAgNDYxIDQ2MiA0NjMgNDY0IDQ2NSA0NjYgNDY3IDQ2OCA0NjkgNDcwIDQ3MSA0NzIgNDczIDQ3NCA0NzUgNDc2IDQ3NyA0NzggNDc5IDQ4MCA0ODEgNDgyIDQ4MyA0ODQgNDg1IDQ4NiA0ODcgNDg4IDQ4OSA0OTAgNDkxIDQ5MiA0OTMgNDk0IDQ5NSA0OTYgNDk3IDQ5OCA0OTkgNTAwIDUwMSA1MDIgNTAzIDUwNCA1MDUgNTA2IDUwNyA1MDggNTA5IDUxMCA1MTEgNTEyIDUxMyA1MTQgNTE1IDUxNiA1MTcgNTE4IDUxOSA1MjAgNTIxIDUyMiA1MjMgNTI0IDUyNSA1MjYgNTI3IDUyOCA1MjkgNTMwIDUzMSA1MzIgNTMzIDUzNCA1MzUgNTM2IDUzNyA1MzggNTM5IDU0MCA1NDEgNTQyIDU0MyA1NDQgNTQ1IDU0NiA1NDcgNTQ4IDU0OSA1NTAgNTUxIDU1MiA1NTMgNTU0IDU1NSA1NTYgNTU3IDU1OCA1NTkgNTYwIDU2MSA1NjIgNTYzIDU2NCA1NjUgNTY2IDU2NyA1NjggNTY5IDU3MCA1NzEgNTcyIDU3MyA1NzQgNTc1IDU3NiA1NzcgNTc4IDU3OSA1ODAgNTgxIDU4MiA1ODMgNTg0IDU4NSA1ODYgNTg3IDU4OCA1ODkgNTkwIDU5MSA1OTIgNTkzIDU5NCA1OTUgNTk2IDU5NyA1OTggNTk5IDYwMCA2MDEgNjAyIDYwMyA2MDQgNjA1IDYwNiA2MDcgNjA4IDYwOSA2MTAgNjExIDYxMiA2MTMgNjE0IDYxNSA2MTYgNjE3IDYxOCA2MTkgNjIwIDYyMSA2MjIgNjIzIDYyNCA2MjUgNjI2IDYyNyA2MjggNjI5IDYzMCA2MzEgNjMyIDYzMyA2MzQgNjM1IDYzNiA2MzcgNjM4IDYzOSA2NDAgNjQxIDY0MiA2NDMgNjQ0IDY0NSA2NDYgNjQ3IDY0OCA2NDkgNjUwIDY1MSA2NTIgNjUzIDY1NCA2NTUgNjU2IDY1NyA2NTggNjU5IDY2MCA2NjEgNjYyIDY2MyA2NjQgNjY1IDY2NiA2NjcgNjY4IDY2OSA2NzAgNjcxIDY3MiA2NzMgNjc0IDY3NSA2NzYgNjc3IDY3OCA2NzkgNjgwIDY4MSA2ODIgNjgzIDY4NCA2ODUgNjg2IDY4NyA2ODggNjg5IDY5MCA2OTEgNjkyIDY5MyA2OTQgNjk1IDY5NiA2OTcgNjk4IDY5OSA3MDAgNzAxIDcwMiA3MDMgNzA0IDcwNSA3MDYgNzA3IDcwOCA3MDkgNzEwIDcxMSA3MTIgNzEzIDcxNCA3MTUgNzE2IDcxNyA3MTggNzE5IDcyMCA3MjEgNzIyIDcyMyA3MjQgNzI1IDcyNiA3MjcgNzI4IDcyOSA3MzAgNzMxIDczMiA3MzMgNzM0IDczNSA3MzYgNzM3IDczOCA3MzkgNzQwIDc0MSA3NDIgNzQzIDc0NCA3NDUgNzQ2IDc0NyA3NDggNzQ5IDc1MCA3NTEgNzUyIDc1MyA3NTQgNzU1IDc1NiA3NTcgNzU4IDc1OSA3NjAgNzYxIDc2MiA3NjMgNzY0IDc2NSA3NjYgNzY3IDc2OCA3NjkgNzcwIDc3MSA3NzIgNzczIDc3NCA3NzUgNzc2IDc3NyA3NzggNzc5IDc4MCA3ODEgNzgyIDc4MyA3ODQgNzg1IDc4NiA3ODcgNzg4IDc4OSA3OTAgNzkxIDc5MiA3OTMgNzk0IDc5NSA3OTYgNzk3IDc5OCA3OTkgODAwIDgwMSA4MDIgODAzIDgwNCA4MDUgODA2IDgwNyA4MDggODA5IDgxMCA4MTEgODEyIDgxMyA4MTQgODE1IDgxNiA4MTcgODE4IDgxOSA4MjAgODIxIDgyMiA4MjMgODI0IDgyNSA4MjYgODI3IDgyOCA4MjkgODMwIDgzMSA4MzIgODMzIDgzNCA4MzUgODM2IDgzNyA4MzggODM5IDg0MCA4NDEgODQyIDg0MyA4NDQgODQ1IDg0NiA4NDcgODQ4IDg0OSA4NTAgODUxIDg1MiA4NTMgODU0IDg1NSA4NTYgODU3IDg1OCA4NTkgODYwIDg2MSA4NjIgODYzIDg2NCA4NjUgODY2IDg2NyA4NjggODY5IDg3MCA4NzEgODcyIDg3MyA4NzQgODc1IDg3NiA4NzcgODc4IDg3OSA4ODAgODgxIDg4MiA4ODMgODg0IDg4NSA4ODYgODg3IDg4OCA4ODkgODkwIDg5MSA4OTIgODkzIDg5NCA4OTUgODk2IDg5NyA4OTggODk5IDkwMCA5MDEgOTAyIDkwMyA5MDQgOTA1IDkwNiA5MDcgOTA4IDkwOSA5MTAgOTExIDkxMiA5MTMgOTE0IDkxNSA5MTYgOTE3IDkxOCA5MTkgOTIwIDkyMSA5MjIgOTIzIDkyNCA5MjUgOTI2IDkyNyA5MjggOTI5IDkzMCA5MzEgOTMyIDkzMyA5MzQgOTM1IDkzNiA5MzcgOTM4IDkzOSA5NDAgOTQxIDk0MiA5NDMgOTQ0IDk0NSA5NDYgOTQ3IDk0OCA5NDkgOTUwIDk1MSA5NTIgOTUzIDk1NCA5NTUgOTU2IDk1NyA5NTggOTU5IDk2MCA5NjEgOTYyIDk2MyA5NjQgOTY1IDk2NiA5NjcgOTY4IDk2OSA5NzAgOTcxIDk3MiA5NzMgOTc0IDk3NSA5NzYgOTc3IDk3OCA5NzkgOTgwIDk4MSA5ODIgOTgzIDk4NCA5ODUgOTg2IDk4NyA5ODggOTg5IDk5MCA5OTEgOTkyIDk5MyA5OTQgOTk1IDk5NiA5OTcgOTk4IDk5OSAxMDAwIDEwMDEgMTAwMiAxMDAzIDEwMDQgMTAwNSAxMDA2IDEwMDcgMTAwOCAxMDA5IDEwMTAgMTAxMSAxMDEyIDEwMTMgMTAxNCAxMDE1IDEwMTYgMTAxNyAxMDE4IDEwMTkgMTAyMCAxMDIxIDEwMjIgMTAyMyAxMDI0IDEwMjUgMTAyNiAxMDI3IDEwMjggMTAyOSAxMDMwIDEwMzEgMTAzMiAxMDMzIDEwMzQgMTAzNSAxMDM2IDEwMzcgMTAzOCAxMDM5IDEwNDAgMTA0MSAxMDQyIDEwNDMgMTA0NCAxMDQ1IDEwNDYgMTA0NyAxMDQ4IDEwNDkgMTA1MCAxMDUxIDEwNTIgMTA1MyAxMDU0IDEwNTUgMTA1NiAxMDU3IDEwNTggMTA1OSAxMDYwIDEwNjEgMTA2MiAxMDYzIDEwNjQgMTA2NSAxMDY2IDEwNjcgMTA2OCAxMDY5IDEwNzAgMTA3MSAxMDcyIDEwNzMgMTA3NCAxMDc1IDEwNzYgMTA3NyAxMDc4IDEwNzkgMTA4MCAxMDgxIDEwODIgMTA4MyAxMDg0IDEwODUgMTA4NiAxMDg3IDEwODggMTA4OSAxMDkwIDEwOTEgMTA5MiAxMDkzIDEwOTQgMTA5NSAxMDk2IDEwOTcgMTA5OCAxMDk5IDExMDAgMTEwMSAxMTAyIDExMDMgMTEwNCAxMTA1IDExMDYgMTEwNyAxMTA4IDExMDkgMTExMCAxMTExIDExMTIgMTExMyAxMTE0IDExMTUgMTExNiAxMTE3IDExMTggMTExOSAxMTIwIDExMjEgMTEyMiAxMTIzIDExMjQgMTEyNSAxMTI2IDExMjcgMTEyOCAxMTI5IDExMzAgMTEzMSAxMTMyIDExMzMgMTEzNCAxMTM1IDExMzYgMTEzNyAxMTM4IDExMzkgMTE0MCAxMTQxIDExNDIgMTE0MyAxMTQ0IDExNDUgMTE0NiAxMTQ3IDExNDggMTE0OSAxMTUwIDExNTEgMTE1MiAxMTUzIDExNTQgMTE1NSAxMTU2IDExNTcgMTE1OCAxMTU5IDExNjAgMTE2MSAxMTYyIDExNjMgMTE2NCAxMTY1IDExNjYgMTE2NyAxMTY4IDExNjkgMTE3MCAxMTcxIDExNzIgMTE3MyAxMTc0IDExNzUgMTE3NiAxMTc3IDExNzggMTE3OSAxMTgwIDExODEgMTE4MiAxMTgzIDExODQgMTE4NSAxMTg2IDExODcgMTE4OCAxMTg5IDExOTAgMTE5MSAxMTkyIDExOTMgMTE5NCAxMTk1IDExOTYgMTE5NyAxMTk4IDExOTkgMTIwMCAxMjAxIDEyMDIgMTIwMyAxMjA0IDEyMDUgMTIwNiAxMjA3IDEyMDggMTIwOSAxMjEwIDEyMTEgMTIxMiAxMjEzIDEyMTQgMTIxNSAxMjE2IDEyMTcgMTIxOCAxMjE5IDEyMjAgMTIyMSAxMjIyIDEyMjMgMTIyNCAxMjI1IDEyMjYgMTIyNyAxMjI4IDEyMjkgMTIzMCAxMjMxIDEyMzIgMTIzMyAxMjM0IDEyMzUgMTIzNiAxMjM3IDEyMzggMTIzOSAxMjQwIDEyNDEgMTI0MiAxMjQzIDEyNDQgMTI0NSAxMjQ2IDEyNDcgMTI0OCAxMjQ5IDEyNTAgMTI1MSAxMjUyIDEyNTMgMTI1NCAxMjU1IDEyNTYgMTI1NyAxMjU4IDEyNTkgMTI2MCAxMjYxIDEyNjIgMTI2MyAxMjY0IDEyNjUgMTI2NiAxMjY3IDEyNjggMTI2OSAxMjcwIDEyNzEgMTI3MiAxMjczIDEyNzQgMTI3NSAxMjc2IDEyNzcgMTI3OCAxMjc5IDEyODAgMTI4MSAxMjgyIDEyODMgMTI4NCAxMjg1IDEyODYgMTI4NyAxMjg4IDEyODkgMTI5MCAxMjkxIDEyOTIgMTI5MyAxMjk0IDEyOTUgMTI5NiAxMjk3IDEyOTggMTI5OSAxMzAwIDEzMDEgMTMwMiAxMzAzIDEzMDQgMTMwNSAxMzA2IDEzMDcgMTMwOCAxMzA5IDEzMTAgMTMxMSAxMzEyIDEzMTMgMTMxNCAxMzE1IDEzMTYgMTMxNyAxMzE4IDEzMTkgMTMyMCAxMzIxIDEzMjIgMTMyMyAxMzI0IDEzMjUgMTMyNiAxMzI3IDEzMjggMTMyOSAxMzMwIDEzMzEgMTMzMiAxMzMzIDEzMzQgMTMzNSAxMzM2IDEzMzcgMTMzOCAxMzM5IDEzNDAgMTM0MSAxMzQyIDEzNDMgMTM0NCAxMzQ1IDEzNDYgMTM0NyAxMzQ4IDEzNDkgMTM1MCAxMzUxIDEzNTIgMTM1MyAxMzU0IDEzNTUgMTM1NiAxMzU3IDEzNTggMTM1OSAxMzYwIDEzNjEgMTM2MiAxMzYzIDEzNjQgMTM2NSAxMzY2IDEzNjcgMTM2OCAxMzY5IDEzNzAgMTM3MSAxMzcyIDEzNzMgMTM3NCAxMzc1IDEzNzYgMTM3NyAxMzc4IDEzNzkgMTM4MCAxMzgxIDEzODIgMTM4MyAxMzg0IDEzODUgMTM4NiAxMzg3IDEzODggMTM4OSAxMzkwIDEzOTEgMTM5MiAxMzkzIDEzOTQgMTM5NSAxMzk2IDEzOTcgMTM5OCAxMzk5IDE0MDAgMTQwMSAxNDAyIDE0MDMgMTQwNCAxNDA1IDE0MDYgMTQwNyAxNDA4IDE0MDkgMTQxMCAxNDExIDE0MTIgMTQxMyAxNDE0IDE0MTUgMTQxNiAxNDE3IDE0MTggMTQxOSAxNDIwIDE0MjEgMTQyMiAxNDIzIDE0MjQgMTQyNSAxNDI2IDE0MjcgMTQyOCAxNDI5IDE0MzAgMTQzMSAxNDMyIDE0MzMgMTQzNCAxNDM1IDE0MzYgMTQzNyAxNDM4IDE0MzkgMTQ0MCAxNDQxIDE0NDIgMTQ0MyAxNDQ0IDE0NDUgMTQ0NiAxNDQ3IDE0NDggMTQ0OSAxNDUwIDE0NTEgMTQ1MiAxNDUzIDE0NTQgMTQ1NSAxNDU2IDE0NTcgMTQ1OCAxNDU5IDE0NjAgMTQ2MSAxNDYyIDE0NjMgMTQ2NCAxNDY1IDE0NjYgMTQ2NyAxNDY4IDE0NjkgMTQ3MCAxNDcxIDE0NzIgMTQ3MyAxNDc0IDE0NzUgMTQ3NiAxNDc3IDE0NzggMTQ3OSAxNDgwIDE0ODEgMTQ4MiAxNDgzIDE0ODQgMTQ4NSAxNDg2IDE0ODcgMTQ4OCAxNDg5IDE0OTAgMTQ5MSAxNDkyIDE0OTMgMTQ5NCAxNDk1IDE0OTYgMTQ5NyAxNDk4IDE0OTkgMTUwMCAxNTAxIDE1MDIgMTUwMyAxNTA0IDE1MDUgMTUwNiAxNTA3IDE1MDggMTUwOSAxNTEwIDE1MTEgMTUxMiAxNTEzIDE1MTQgMTUxNSAxNTE2IDE1MTcgMTUxOCAxNTE5IDE1MjAgMTUyMSAxNTIyIDE1MjMgMTUyNCAxNTI1IDE1MjYgMTUyNyAxNTI4IDE1MjkgMTUzMCAxNTMxIDE1MzIgMTUzMyAxNTM0IDE1MzUgMTUzNiAxNTM3IDE1MzggMTUzOSAxNTQwIDE1NDEgMTU0MiAxNTQzIDE1NDQgMTU0NSAxNTQ2IDE1NDcgMTU0OCAxNTQ5IDE1NTAgMTU1MSAxNTUyIDE1NTMgMTU1NCAxNTU1IDE1NTYgMTU1NyAxNTU4IDE1NTkgMTU2MCAxNTYxIDE1NjIgMTU2MyAxNTY0IDE1NjUgMTU2NiAxNTY3IDE1NjggMTU2OSAxNTcwIDE1NzEgMTU3MiAxNTczIDE1NzQgMTU3NSAxNTc2IDE1NzcgMTU3OCAxNTc5IDE1ODAgMTU4MSAxNTgyIDE1ODMgMTU4NCAxNTg1IDE1ODYgMTU4NyAxNTg4IDE1ODkgMTU5MCAxNTkxIDE1OTIgMTU5MyAxNTk0IDE1OTUgMTU5NiAxNTk3IDE1OTggMTU5OQ=="}],"context_id":null,"task_id":null,"metadata":{"moot":{"turn":0,"run":"r_4tijupctrkbs","workspace":"/srv/shop","hops":1,"seconds":600}}}],"reply":{"text":"Zoë 0 Zoë 1 Zoë 2 Zoë 3 Zoë 4 Zoë 5 Zoë 6 Zoë 7 Zoë 8 Zoë 9 Zoë 10 Zoë 11 Zoë 12 Zoë 13 Zoë 14 Zoë 15 Zoë 16 Zoë 17 Zoë 18 Zoë 19 Zoë 20 Zoë 21 Zoë 22 Zoë 23 Zoë 24 Zoë 25 Zoë 26 Zoë 27 Zoë 28 Zoë 29 Zoë 30 Zoë 31 Zoë 32 Zoë 33 Zoë 34 Zoë 35 Zoë 36 Zoë 37 Zoë 38 Zoë 39 Zoë 40 Zoë 41 Zoë 42 Zoë 43 Zoë 44 Zoë 45 Zoë 46 Zoë 47 Zoë 48 Zoë 49 Zoë 50 Zoë 51 Zoë 52 Zoë 53 Zoë 54 Zoë 55 Zoë 56 Zoë 57 Zoë 58 Zoë 59 Zoë 60 Zoë 61 Zoë 62 Zoë 63 Zoë 64 Zoë 65 Zoë 66 Zoë 67 Zoë 68 Zoë 69 Zoë 70 Zoë 71 Zoë 72 Zoë 73 Zoë 74 Zoë 75 Zoë 76 Zoë 77 Zoë 78 Zoë 79 Zoë 80 Zoë 81 Zoë 82 Zoë 83 Zoë 84 Zoë 85 Zoë 86 Zoë 87 Zoë 88 Zoë 89 Zoë 90 Zoë 91 Zoë 92 Zoë 93 Zoë 94 Zoë 95 Zoë 96 Zoë 97 Zoë 98 Zoë 99 Zoë 100 Zoë 101 Zoë 102 Zoë 103 Zoë 104 Zoë 105 Zoë 106 Zoë 107 Zoë 108 Zoë 109 Zoë 110 Zoë 111 Zoë 112 Zoë 113 Zoë 114 Zoë 115 Zoë 116 Zoë 117 Zoë 118 Zoë 119 Zoë 120 Zoë 121 Zoë 122 Zoë 123 Zoë 124 Zoë 125 Zoë 126 Zoë 127 Zoë 128 Zoë 129 Zoë 130 Zoë 131 Zoë 132 Zoë 133 Zoë 134 Zoë 135 Zoë 136 Zoë 137 Zoë 138 Zoë 139 Zoë 140 Zoë 141 Zoë 142 Zoë 143 Zoë 144 Zoë 145 Zoë 146 Zoë 147 Zoë 148 Zoë 149 Zoë 150 Zoë 151 Zoë 152 Zoë 153 Zoë 154 Zoë 155 Zoë 156 Zoë 157 Zoë 158 Zoë 159 Zoë 160 Zoë 161 Zoë 162 Zoë 163 Zoë 164 Zoë 165 Zoë 166 Zoë 167 Zoë 168 Zoë 169 Zoë 170 Zoë 171 Zoë 172 Zoë 173 Zoë 174 Zoë 175 Zoë 176 Zoë 177 Zoë 178 Zoë 179 Zoë 180 Zoë 181 Zoë 182 Zoë 183 Zoë 184 Zoë 185 Zoë 186 Zoë 187 Zoë 188 Zoë 189 Zoë 190 Zoë 191 Zoë 192 Zoë 193 Zoë 194 Zoë 195 Zoë 196 Zoë 197 Zoë 198 Zoë 199 Zoë 200 Zoë 201 Zoë 202 Zoë 203 Zoë 204 Zoë 205 Zoë 206 Zoë 207 Zoë 208 Zoë 209 Zoë 210 Zoë 211 Zoë 212 Zoë 213 Zoë 214 Zoë 215 Zoë 216 Zoë 217 Zoë 218 Zoë 219 Zoë 220 Zoë 221 Zoë 222 Zoë 223 Zoë 224 Zoë 225 Zoë 226 Zoë 227 Zoë 228 Zoë 229 Zoë 230 Zoë 231 Zoë 232 Zoë 233 Zoë 234 Zoë 235 Zoë 236 Zoë 237 Zoë 238 Zoë 239 Zoë 240 Zoë 241 Zoë 242 Zoë 243 Zoë 244 Zoë 245 Zoë 246 Zoë 247 Zoë 248 Zoë 249 Zoë 250 Zoë 251 Zoë 252 Zoë 253 Zoë 254 Zoë 255 Zoë 256 Zoë 257 Zoë 258 Zoë 259 Zoë 260 Zoë 261 Zoë 262 Zoë 263 Zoë 264 Zoë 265 Zoë 266 Zoë 267 Zoë 268 Zoë 269 Zoë 270 Zoë 271 Zoë 272 Zoë 273 Zoë 274 Zoë 275 Zoë 276 Zoë 277 Zoë 278 Zoë 279 Zoë 280 Zoë 281 Zoë 282 Zoë 283 Zoë 284 Zoë 285 Zoë 286 Zoë 287 Zoë 288 Zoë 289 Zoë 290 Zoë 291 Zoë 292 Zoë 293 Zoë 294 Zoë 295 Zoë 296 Zoë 297 Zoë 298 Zoë 299 Zoë 300 Zoë 301 Zoë 302 Zoë 303 Zoë 304 Zoë 305 Zoë 306 Zoë 307 Zoë 308 Zoë 309 Zoë 310 Zoë 311 Zoë 312 Zoë 313 Zoë 314 Zoë 315 Zoë 316 Zoë 317 Zoë 318 Zoë 319 Zoë 320 Zoë 321 Zoë 322 Zoë 323 Zoë 324 Zoë 325 Zoë 326 Zoë 327 Zoë 328 Zoë 329 Zoë 330 Zoë 331 Zoë 332 Zoë 333 Zoë 334 Zoë 335 Zoë 336 Zoë 337 Zoë 338 Zoë 339 Zoë 340 Zoë 341 Zoë 342 Zoë 343 Zoë 344 Zoë 345 Zoë 346 Zoë 347 Zoë 348 Zoë 349 Zoë 350 Zoë 351 Zoë 352 Zoë 353 Zoë 354 Zoë 355 Zoë 356 Zoë 357 Zoë 358 Zoë 359 Zoë 360 Zoë 361 Zoë 362 Zoë 363 Zoë 364 Zoë 365 Zoë 366 Zoë 367 Zoë 368 Zoë 369 Zoë 370 Zoë 371 Zoë 372 Zoë 373 Zoë 374 Zoë 375 Zoë 376 Zoë 377 Zoë 378 Zoë 379 Zoë 380 Zoë 381 Zoë 382 Zoë 383 Zoë 384 Zoë 385 Zoë 386 Zoë 387 Zoë 388 Zoë 389 Zoë 390 Zoë 391 Zoë 392 Zoë 393 Zoë 394 Zoë 395 Zoë 396 Zoë 397 Zoë 398 Zoë 399 Zoë 400 Zoë 401 Zoë 402 Zoë 403 Zoë 404 Zoë 405 Zoë 406 Zoë 407 Zoë 408 Zoë 409 Zoë 410 Zoë 411 Zoë 412 Zoë 413 Zoë 414 Zoë 415 Zoë 416 Zoë 417 Zoë 418 Zoë 419 Zoë 420 Zoë 421 Zoë 422 Zoë 423 Zoë 424 Zoë 425 Zoë 426 Zoë 427 Zoë 428 Zoë 429 Zoë 430 Zoë 431 Zoë 432 Zoë 433 Zoë 434 Zoë 435 Zoë 436 Zoë 437 Zoë 438 Zoë 439 Zoë 440 Zoë 441 Zoë 442 Zoë 443 Zoë 444 Zoë 445 Zoë 446 Zoë 447 Zoë 448 Zoë 449 Zoë 450 Zoë 451 Zoë 452 Zoë 453 Zoë 454 Zoë 455 Zoë 456 Zoë 457 Zoë 458 Zoë 459 Zoë 460 Zoë 461 Zoë 462 Zoë 463 Zoë 464 Zoë 465 Zoë 466 Zoë 467 Zoë 468 Zoë 469 Zoë 470 Zoë 471 Zoë 472 Zoë 473 Zoë 474 Zoë 475 Zoë 476 Zoë 477 Zoë 478 Zoë 479 Zoë 480 Zoë 481 Zoë 482 Zoë 483 Zoë 484 Zoë 485 Zoë 486 Zoë 487 Zoë 488 Zoë 489 Zoë 490 Zoë 491 Zoë 492 Zoë 493 Zoë 494 Zoë 495 Zoë 496 Zoë 497 Zoë 498 Zoë 499 Zoë 500 Zoë 501 Zoë 502 Zoë 503 Zoë 504 Zoë 505 Zoë 506 Zoë 507 Zoë 508 Zoë 509 Zoë 510 Zoë 511 Zoë 512 Zoë 513 Zoë 514 Zoë 515 Zoë 516 Zoë 517 Zoë 518 Zoë 519 Zoë 520 Zoë 521 Zoë 522 Zoë 523 Zoë 524 Zoë 525 Zoë 526 Zoë 527 Zoë 528 Zoë 529 Zoë 530 Zoë 531 Zoë 532 Zoë 533 Zoë 534 Zoë 535 Zoë 536 Zoë 537 Zoë 538 Zoë 539 Zoë 540 Zoë 541 Zoë 542 Zoë 543 Zoë 544 Zoë 545 Zoë 546 Zoë 547 Zoë 548 Zoë 549 Zoë 550 Zoë 551 Zoë 552 Zoë 553 Zoë 554 Zoë 555 Zoë 556 Zoë 557 Zoë 558 Zoë 559 Zoë 560 Zoë 561 Zoë 562 Zoë 563 Zoë 564 Zoë 565 Zoë 566 Zoë 567 Zoë 568 Zoë 569 Zoë 570 Zoë 571 Zoë 572 Zoë 573 Zoë 574 Zoë 575 Zoë 576 Zoë 577 Zoë 578 Zoë 579 Zoë 580 Zoë 581 Zoë 582 Zoë 583 Zoë 584 Zoë 585 Zoë 586 Zoë 587 Zoë 588 Zoë 589 Zoë 590 Zoë 591 Zoë 592 Zoë 593 Zoë 594 Zoë 595 Zoë 596 Zoë 597 Zoë 598 Zoë 599 Zoë 600 Zoë 601 Zoë 602 Zoë 603 Zoë 604 Zoë 605 Zoë 606 Zoë 607 Zoë 608 Zoë 609 Zoë 610 Zoë 611 Zoë 612 Zoë 613 Zoë 614 Zoë 615 Zoë 616 Zoë 617 Zoë 618 Zoë 619 Zoë 620 Zoë 621 Zoë 622 Zoë 623 Zoë 624 Zoë 625 Zoë 626 Zoë 627 Zoë 628 Zoë 629 Zoë 630 Zoë 631 Zoë 632 Zoë 633 Zoë 634 Zoë 635 Zoë 636 Zoë 637 Zoë 638 Zoë 639 Zoë 640 Zoë 641 Zoë 642 Zoë 643 Zoë 644 Zoë 645 Zoë 646 Zoë 647 Zoë 648 Zoë 649 Zoë 650 Zoë 651 Zoë 652 Zoë 653 Zoë 654 Zoë 655 Zoë 656 Zoë 657 Zoë 658 Zoë 659 Zoë 660 Zoë 661 Zoë 662 Zoë 663 Zoë 664 Zoë 665 Zoë 666 Zoë 667 Zoë 668 Zoë 669 Zoë 670 Zoë 671 Zoë 672 Zoë 673 Zoë 674 Zoë 675 Zoë 676 Zoë 677 Zoë 678 Zoë 679 Zoë 680 Zoë 681 Zoë 682 Zoë 683 Zoë 684 Zoë 685 Zoë 686 Zoë 687 Zoë 688 Zoë 689 Zoë 690 Zoë 691 Zoë 692 Zoë 693 Zoë 694 Zoë 695 Zoë 696 Zoë 697 Zoë 698 Zoë 699 Zoë 700 Zoë 701 Zoë 702 Zoë 703 Zoë 704 Zoë 705 Zoë 706 Zoë 707 Zoë 708 Zoë 709 Zoë 710 Zoë 711 Zoë 712 Zoë 713 Zoë 714 Zoë 715 Zoë 716 Zoë 717 Zoë 718 Zoë 719 Zoë 720 Zoë 721 Zoë 722 Zoë 723 Zoë 724 Zoë 725 Zoë 726 Zoë 727 Zoë 728 Zoë 729 Zoë 730 Zoë 731 Zoë 732 Zoë 733 Zoë 734 Zoë 735 Zoë 736 Zoë 737 Zoë 738 Zoë 739 Zoë 740 Zoë 741 Zoë 742 Zoë 743 Zoë 744 Zoë 745 Zoë 746 Zoë 747 Zoë 748 Zoë 749 Zoë 750 Zoë 751 Zoë 752 Zoë 753 Zoë 754 Zoë 755 Zoë 756 Zoë 757 Zoë 758 Zoë 759 Zoë 760 Zoë 761 Zoë 762 Zoë 763 Zoë 764 Zoë 765 Zoë 766 Zoë 767 Zoë 768 Zoë 769 Zoë 770 Zoë 771 Zoë 772 Zoë 773 Zoë 774 Zoë 775 Zoë 776 Zoë 777 Zoë 778 Zoë 779 Zoë 780 Zoë 781 Zoë 782 Zoë 783 Zoë 784 Zoë 785 Zoë 786 Zoë 787 Zoë 788 Zoë 789 Zoë 790 Zoë 791 Zoë 792 Zoë 793 Zoë 794 Zoë 795 Zoë 796 Zoë 797 Zoë 798 Zoë 799 Zoë 800 Zoë 801 Zoë 802 Zoë 803 Zoë 804 Zoë 805 Zoë 806 Zoë 807 Zoë 808 Zoë 809 Zoë 810 Zoë 811 Zoë 812 Zoë 813 Zoë 814 Zoë 815 Zoë 816 Zoë 817 Zoë 818 Zoë 819 Zoë 820 Zoë 821 Zoë 822 Zoë 823 Zoë 824 Zoë 825 Zoë 826 Zoë 827 Zoë 828 Zoë 829 Zoë 830 Zoë 831 Zoë 832 Zoë 833 Zoë 834 Zoë 835 Zoë 836 Zoë 837 Zoë 838 Zoë 839 Zoë 840 Zoë 841 Zoë 842 Zoë 843 Zoë 844 Zoë 845 Zoë 846 Zoë 847 Zoë 848 Zoë 849 Zoë 850 Zoë 851 Zoë 852 Zoë 853 Zoë 854 Zoë 855 Zoë 856 Zoë 857 Zoë 858 Zoë 859 Zoë 860 Zoë 861 Zoë 862 Zoë 863 Zoë 864 Zoë 865 Zoë 866 Zoë 867 Zoë 868 Zoë 869 Zoë 870 Zoë 871 Zoë 872 Zoë 873 Zoë 874 Zoë 875 Zoë 876 Zoë 877 Zoë 878 Zoë 879 Zoë 880 Zoë 881 Zoë 882 Zoë 883 Zoë 884 Zoë 885 Zoë 886 Zoë 887 Zoë 888 Zoë 889 Zoë 890 Zoë 891 Zoë 892 Zoë 893 Zoë 894 Zoë 895 Zoë 896 Zoë 897 Zoë 898 Zoë 899 Zoë 900 Zoë 901 Zoë 902 Zoë 903 Zoë 904 Zoë 905 Zoë 906 Zoë 907 Zoë 908 Zoë 909 Zoë 910 Zoë 911 Zoë 912 Zoë 913 Zoë 914 Zoë 915 Zoë 916 Zoë 917 Zoë 918 Zoë 919 Zoë 920 Zoë 921 Zoë 922 Zoë 923 Zoë 924 Zoë 925 Zoë 926 Zoë 927 Zoë 928 Zoë 929 Zoë 930 Zoë 931 Zoë 932 Zoë 933 Zoë 934 Zoë 935 Zoë 936 Zoë 937 Zoë 938 Zoë 939 Zoë 940 Zoë 941 Zoë 942 Zoë 943 Zoë 944 Zoë 945 Zoë 946 Zoë 947 Zoë 948 Zoë 949 Zoë 950 Zoë 951 Zoë 952 Zoë 953 Zoë 954 Zoë 955 Zoë 956 Zoë 957 Zoë 958 Zoë 959 Zoë 960 Zoë 961 Zoë 962 Zoë 963 Zoë 964 Zoë 965 Zoë 966 Zoë 967 Zoë 968 Zoë 969 Zoë 970 Zoë 971 Zoë 972 Zoë 973 Zoë 974 Zoë 975 Zoë 976 Zoë 977 Zoë 978 Zoë 979 Zoë 980 Zoë 981 Zoë 982 Zoë 983 Zoë 984 Zoë 985 Zoë 986 Zoë 987 Zoë 988 Zoë 989 Zoë 990 Zoë 991 Zoë 992 Zoë 993 Zoë 994 Zoë 995 Zoë 996 Zoë 997 Zoë 998 Zoë 999 Zoë 1000 Zoë 1001 Zoë 1002 Zoë 1003 Zoë 1004 Zoë 1005 Zoë 1006 Zoë 1007 Zoë 1008 Zoë 1009 Zoë 1010 Zoë 1011 Zoë 1012 Zoë 1013 Zoë 1014 Zoë 1015 Zoë 1016 Zoë 1017 Zoë 1018 Zoë 1019 Zoë 1020 Zoë 1021 Zoë 1022 Zoë 1023 Zoë 1024 Zoë 1025 Zoë 1026 Zoë 1027 Zoë 1028 Zoë 1029 Zoë 1030 Zoë 1031 Zoë 1032 Zoë 1033 Zoë 1034 Zoë 1035 Zoë 1036 Zoë 1037 Zoë 1038 Zoë 1039 Zoë 1040 Zoë 1041 Zoë 1042 Zoë 1043 Zoë 1044 Zoë 1045 Zoë 1046 Zoë 1047 Zoë 1048 Zoë 1049 Zoë 1050 Zoë 1051 Zoë 1052 Zoë 1053 Zoë 1054 Zoë 1055 Zoë 1056 Zoë 1057 Zoë 1058 Zoë 1059 Zoë 1060 Zoë 1061 Zoë 1062 Zoë 1063 Zoë 1064 Zoë 1065 Zoë 1066 Zoë 1067 Zoë 1068 Zoë 1069 Zoë 1070 Zoë 1071 Zoë 1072 Zoë 1073 Zoë 1074 Zoë 1075 Zoë 1076 Zoë 1077 Zoë 1078 Zoë 1079 Zoë 1080 Zoë 1081 Zoë 1082 Zoë 1083 Zoë 1084 Zoë 1085 Zoë 1086 Zoë 1087 Zoë 1088 Zoë 1089 Zoë 1090 Zoë 1091 Zoë 1092 Zoë 1093 Zoë 1094 Zoë 1095 Zoë 1096 Zoë 1097 Zoë 1098 Zoë 1099 Zoë 1100 Zoë 1101 Zoë 1102 Zoë 1103 Zoë 1104 Zoë 1105 Zoë 1106 Zoë 1107 Zoë 1108 Zoë 1109 Zoë 1110 Zoë 1111 Zoë 1112 Zoë 1113 Zoë 1114 Zoë 1115 Zoë 1116 Zoë 1117 Zoë 1118 Zoë 1119 Zoë 1120 Zoë 1121 Zoë 1122 Zoë 1123 Zoë 1124 Zoë 1125 Zoë 1126 Zoë 1127 Zoë 1128 Zoë 1129 Zoë 1130 Zoë 1131 Zoë 1132 Zoë 1133 Zoë 1134 Zoë 1135 Zoë 1136 Zoë 1137 Zoë 1138 Zoë 1139 Zoë 1140 Zoë 1141 Zoë 1142 Zoë 1143 Zoë 1144 Zoë 1145 Zoë 1146 Zoë 1147 Zoë 1148 Zoë 1149 Zoë 1150 Zoë 1151 Zoë 1152 Zoë 1153 Zoë 1154 Zoë 1155 Zoë 1156 Zoë 1157 Zoë 1158 Zoë 1159 Zoë 1160 Zoë 1161 Zoë 1162 Zoë 1163 Zoë 1164 Zoë 1165 Zoë 1166 Zoë 1167 Zoë 1168 Zoë 1169 Zoë 1170 Zoë 1171 Zoë 1172 Zoë 1173 Zoë 1174 Zoë 1175 Zoë 1176 Zoë 1177 Zoë 1178 Zoë 1179 Zoë 1180 Zoë 1181 Zoë 1182 Zoë 1183 Zoë 1184 Zoë 1185 Zoë 1186 Zoë 1187 Zoë 1188 Zoë 1189 Zoë 1190 Zoë 1191 Zoë 1192 Zoë 1193 Zoë 1194 Zoë 1195 Zoë 1196 Zoë 1197 Zoë 1198 Zoë 1199 after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('9b9d2af22867931e7c9524babf3d4a8b', 'porter', '', '8dba28c7a997ca2f67f8d68bf5452493', 'completed', 1798705705.029053, NULL, 1, 'a425eadc9e0d2fdf', '{"request":"hello","answer":"Hello Zoë"}', '{"id":"9b9d2af22867931e7c9524babf3d4a8b","context_id":"8dba28c7a997ca2f67f8d68bf5452493","state":"completed","updated":1798705705.029053,"messages":[{"id":"8ea8b06faba610c40ce93d3984158d4c","text":"hello","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"turn":0,"run":"r_w7zdhyomaka3","workspace":"/srv/shop","shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809}","hops":1,"seconds":600}}}],"reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('a8c3b8cef1f22785f5fce21340f0ff46', 'porter', '', '8dba28c7a997ca2f67f8d68bf5452493', 'completed', 1798705705.054326, NULL, 1, '48f2fe6f8dc561b7', '{"request":"charge","answer":"Hello Zoë"}', '{"id":"a8c3b8cef1f22785f5fce21340f0ff46","context_id":"8dba28c7a997ca2f67f8d68bf5452493","state":"completed","updated":1798705705.054326,"messages":[{"id":"a2d8133a5516d6d41c3897b8704103e0","text":"charge","data":null,"files":[],"context_id":"8dba28c7a997ca2f67f8d68bf5452493","task_id":null,"metadata":{"moot":{"turn":0,"run":"r_k2vv6qs6xhw6","workspace":"/srv/shop","shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809,\"greetings\":1}","hops":1,"seconds":600}}}],"reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":2},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('45352f25e834b812513abc69e189b99a', 'till', '', '40507232c0cb908e489357c7c51161a5', 'failed', 1798705705.070291, NULL, 1, '692c46a6dc9486ec', NULL, '{"id":"45352f25e834b812513abc69e189b99a","context_id":"40507232c0cb908e489357c7c51161a5","state":"failed","updated":1798705705.070291,"messages":[{"id":"bf37ebb9d627d4432db40cefd7debeac","text":"9223372036854775809","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"turn":0,"run":"r_k2vv6qs6xhw6","workspace":"/srv/shop","shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809,\"greetings\":2}","hops":1,"seconds":600}}}],"reply":null,"question":null,"failure":{"code":"agent_failed","message":"The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('130e1506b5ca06ec34cde4aedc64bd5e', 'porter', '', '8dba28c7a997ca2f67f8d68bf5452493', 'completed', 1798705705.094213, NULL, 1, '09a76b541c05c2a6', '{"request":"choose","answer":"Hello Zoë"}', '{"id":"130e1506b5ca06ec34cde4aedc64bd5e","context_id":"8dba28c7a997ca2f67f8d68bf5452493","state":"completed","updated":1798705705.094213,"messages":[{"id":"b8e0fe310040c2d2848b17aa7bce884a","text":"choose","data":null,"files":[],"context_id":"8dba28c7a997ca2f67f8d68bf5452493","task_id":null,"metadata":{"moot":{"turn":0,"run":"r_gf5tworexvib","workspace":"/srv/shop","shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809,\"greetings\":2}","hops":1,"seconds":600}}}],"reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":3},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('f309827ca5dbd4ea2abc68fb7c0a3000', 'porter', '', '477c35701cc6cd0c873b7d43dd8cca1c', 'completed', 1798705705.145134, NULL, 1, '9d1ed2ce47c9e2d2', '{"request":"both","answer":"Hello you"}', '{"id":"f309827ca5dbd4ea2abc68fb7c0a3000","context_id":"477c35701cc6cd0c873b7d43dd8cca1c","state":"completed","updated":1798705705.145134,"messages":[{"id":"128ec7a742ecd29373e5acccb742bd47","text":"both","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"turn":0,"run":"r_kzx6oofya33i","workspace":"/srv/shop","hops":1,"seconds":600}}}],"reply":{"text":"Hello you","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('ec5ce93a2a15969bbd87d191128c3023', 'till', '', '2236751cc6d48b7e0ef6797d9303dda2', 'failed', 1798705705.145386, NULL, 1, 'a21a763851d97e50', NULL, '{"id":"ec5ce93a2a15969bbd87d191128c3023","context_id":"2236751cc6d48b7e0ef6797d9303dda2","state":"failed","updated":1798705705.145386,"messages":[{"id":"bbb63c64418523fdf193a0c8b749a743","text":"both","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"turn":0,"run":"r_kzx6oofya33i","workspace":"/srv/shop","hops":1,"seconds":600}}}],"reply":null,"question":null,"failure":{"code":"agent_failed","message":"The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('e49436d1f9bdd565742a2de21c2bcf44', 'fitter', '', 'b5c0a9a6d706ccc25e4b34c7ea549b21', 'completed', 1798705705.311454, NULL, 1, '9673d4634977b0d7', '{"request":"fit","answer":"Fitted."}', '{"id":"e49436d1f9bdd565742a2de21c2bcf44","context_id":"b5c0a9a6d706ccc25e4b34c7ea549b21","state":"completed","updated":1798705705.311454,"messages":[{"id":"b9bdac3c12f65101cbff52955d0e87d6","text":"fit","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"turn":0,"run":"r_46dqn4niutes","workspace":"/srv/shop/teams/e6c4fc8163662c17/worktrees/r_46dqn4niutes/work/69baf172251b/files/tmprmgcj3fn","hops":1,"seconds":600,"worktree":{"copy":"/srv/shop/teams/e6c4fc8163662c17/worktrees/r_46dqn4niutes/work/69baf172251b/files/tmprmgcj3fn","original":"/srv/shop"}}}}],"reply":{"text":"Fitted.","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
SELECT pg_catalog.setval('moot.runs_seq_seq', 11, true);
SELECT pg_catalog.setval('moot.tickets_seq_seq', 1, false);
SELECT pg_catalog.setval('moot.waiters_seq_seq', 1, false);
ALTER TABLE ONLY moot.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (at, run, number);
ALTER TABLE ONLY moot.cache
    ADD CONSTRAINT cache_pkey PRIMARY KEY (key);
ALTER TABLE ONLY moot.chores
    ADD CONSTRAINT chores_pkey PRIMARY KEY (name);
ALTER TABLE ONLY moot.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (key);
ALTER TABLE ONLY moot.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (run, id);
ALTER TABLE ONLY moot.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (url);
ALTER TABLE ONLY moot.lessons
    ADD CONSTRAINT lessons_pkey PRIMARY KEY (key);
ALTER TABLE ONLY moot.mailboxes
    ADD CONSTRAINT mailboxes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY moot.owners
    ADD CONSTRAINT owners_pkey PRIMARY KEY (id);
ALTER TABLE ONLY moot.paces
    ADD CONSTRAINT paces_pkey PRIMARY KEY (key);
ALTER TABLE ONLY moot.parcels
    ADD CONSTRAINT parcels_pkey PRIMARY KEY (mailbox, feed, number);
ALTER TABLE ONLY moot.pieces
    ADD CONSTRAINT pieces_pkey PRIMARY KEY (thread, "user", key);
ALTER TABLE ONLY moot.questions
    ADD CONSTRAINT questions_pkey PRIMARY KEY (run, id, approver);
ALTER TABLE ONLY moot.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY moot.runs
    ADD CONSTRAINT runs_seq_key UNIQUE (seq);
ALTER TABLE ONLY moot.staged_pieces
    ADD CONSTRAINT staged_pieces_pkey PRIMARY KEY (run, name, key);
ALTER TABLE ONLY moot.summaries
    ADD CONSTRAINT summaries_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY moot.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (gate, stripe);
ALTER TABLE ONLY moot.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (run, path);
ALTER TABLE ONLY moot.waiters
    ADD CONSTRAINT waiters_pkey PRIMARY KEY (run, path);
ALTER TABLE ONLY moot_tasks.contexts
    ADD CONSTRAINT contexts_pkey PRIMARY KEY (id, caller, agent);
ALTER TABLE ONLY moot_tasks.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id, caller, agent);
ALTER TABLE ONLY moot_tasks.owners
    ADD CONSTRAINT owners_pkey PRIMARY KEY (id);
ALTER TABLE ONLY moot_tasks.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id, agent);
CREATE INDEX lessons_in_order ON moot.lessons USING btree (revision, number);
CREATE INDEX mailboxes_by_run ON moot.mailboxes USING btree (run);
CREATE INDEX questions_by_approver ON moot.questions USING btree (approver, open);
CREATE INDEX runs_by_thread ON moot.runs USING btree (thread, "user", seq);
CREATE INDEX runs_by_user ON moot.runs USING btree ("user", seq);
CREATE INDEX runs_owned ON moot.runs USING btree (owner) WHERE ((owner IS NOT NULL) AND (due IS NOT NULL));
CREATE INDEX runs_unfinished ON moot.runs USING btree (thread, "user", seq) WHERE (status = ANY (ARRAY['queued'::text, 'working'::text, 'input_required'::text]));
CREATE INDEX runs_working ON moot.runs USING btree ("user") WHERE (status = 'working'::text);
CREATE INDEX tickets_by_agent ON moot.tickets USING btree (agent, seq);
CREATE INDEX waiters_by_user ON moot.waiters USING btree (agent, "user", seq);
CREATE INDEX tasks_by_context ON moot_tasks.tasks USING btree (context, agent, updated);
CREATE INDEX tasks_by_time ON moot_tasks.tasks USING btree (updated);
CREATE TRIGGER lease_ended AFTER DELETE ON moot.owners FOR EACH ROW EXECUTE FUNCTION moot.enqueue_kept();
CREATE TRIGGER older_joins BEFORE INSERT ON moot.owners FOR EACH ROW WHEN ((new.id !~~ '%-%'::text)) EXECUTE FUNCTION moot.refuse_older();
CREATE TRIGGER working_added AFTER INSERT ON moot.runs FOR EACH ROW WHEN ((new.status = 'working'::text)) EXECUTE FUNCTION moot.count_working();
CREATE TRIGGER working_changed AFTER UPDATE OF status ON moot.runs FOR EACH ROW WHEN (((old.status = 'working'::text) <> (new.status = 'working'::text))) EXECUTE FUNCTION moot.count_working();
CREATE TRIGGER working_deleted AFTER DELETE ON moot.runs FOR EACH ROW WHEN ((old.status = 'working'::text)) EXECUTE FUNCTION moot.count_working();
ALTER TABLE ONLY moot.parcels
    ADD CONSTRAINT parcels_mailbox_fkey FOREIGN KEY (mailbox) REFERENCES moot.mailboxes(id) ON DELETE CASCADE;
ALTER TABLE ONLY moot.staged_pieces
    ADD CONSTRAINT staged_pieces_run_fkey FOREIGN KEY (run) REFERENCES moot.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY moot.summaries
    ADD CONSTRAINT summaries_seq_fkey FOREIGN KEY (seq) REFERENCES moot.runs(seq) ON DELETE CASCADE;
