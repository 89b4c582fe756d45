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
CREATE FUNCTION moot.enqueue(run_ids text[], at double precision DEFAULT NULL::double precision) RETURNS text
    LANGUAGE plpgsql
    AS $$
BEGIN
    RETURN dbos.enqueue_workflow(
        'carry', 'runs', ARRAY[to_json(run_ids)],
        app_version => '1', application_name => 'moot', delay_until_epoch_ms => (1000 * at)::bigint);
END $$;
CREATE FUNCTION moot.head(of_thread text, of_user text, OUT id text, OUT status text) RETURNS record
    LANGUAGE plpgsql
    AS $$
BEGIN
    SELECT run.id, run.status INTO id, status FROM runs AS run WHERE thread = of_thread AND "user" = of_user
        AND run.status IN ('queued', 'working', 'input_required') ORDER BY seq LIMIT 1;
END $$;
CREATE FUNCTION moot.pass(gates jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    AS $$
DECLARE gate jsonb; working bigint; rate float8; lefts float8[] := '{}';
BEGIN
    FOR i IN 0 .. jsonb_array_length(gates) - 1 LOOP
        gate := gates->i;
        rate := gate->'runs_per_minute';
        IF gate->>'user' IS NULL THEN
            SELECT count(*) INTO working FROM runs WHERE status = 'working';
        ELSE
            SELECT count(*) INTO working FROM runs WHERE status = 'working' AND "user" = gate->>'user';
        END IF;
        IF working >= (gate->'runs')::numeric THEN
            RETURN jsonb_build_object('gate', i, 'limit', 'runs');
        END IF;
        lefts[i] := least(rate, (SELECT "left" + extract(epoch FROM clock_timestamp() - at) * rate / 60
            FROM paces WHERE key = (gate->'user')::text));
        IF lefts[i] < 1 THEN
            RETURN jsonb_build_object('gate', i, 'limit', 'runs_per_minute');
        END IF;
    END LOOP;
    FOR i IN 0 .. jsonb_array_length(gates) - 1 LOOP
        INSERT INTO paces VALUES ((gates->i->'user')::text, lefts[i] - 1, clock_timestamp())
            ON CONFLICT (key) DO UPDATE SET "left" = excluded."left", at = excluded.at;
    END LOOP;
    RETURN NULL;
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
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
    posted integer DEFAULT 0 NOT NULL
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
            DELETE FROM tickets WHERE run = run_id AND path = event->>'ticket';
        END IF;
    END LOOP;
    RETURN known;
END $$;
CREATE FUNCTION moot.stop_run(run moot.runs, op jsonb) RETURNS jsonb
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
CREATE TABLE moot.tickets (
    seq bigint NOT NULL,
    agent text NOT NULL,
    run text NOT NULL COLLATE pg_catalog."C",
    path text NOT NULL
);
ALTER TABLE moot.tickets ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME moot.tickets_seq_seq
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
INSERT INTO moot.audit VALUES (1798615991.678501, 'r_gbbjmbn4uzrm', 0, '{"time":"2026-12-30T07:33:11.678501+00:00","event":"asked","user":null,"requester":null,"run_id":"r_gbbjmbn4uzrm","thread":"t_rfqm37d4vpb2","to":"main","request":"pruned","retry_of":null}');
INSERT INTO moot.audit VALUES (1798615992.087698, 'r_gbbjmbn4uzrm', 2, '{"time":"2026-12-30T07:33:12.087698+00:00","event":"called","user":null,"requester":null,"run_id":"r_gbbjmbn4uzrm","thread":"t_rfqm37d4vpb2","agent":"clerk","path":"main/clerk"}');
INSERT INTO moot.audit VALUES (1798615992.198674, 'r_gbbjmbn4uzrm', 6, '{"time":"2026-12-30T07:33:12.198674+00:00","event":"ended","user":null,"requester":null,"run_id":"r_gbbjmbn4uzrm","thread":"t_rfqm37d4vpb2","status":"completed","error":null}');
INSERT INTO moot.events VALUES ('r_eplw7du6wlzs', 1, 'started', '{"at":1798615994.093535,"type":"started","request":{"text":"Zoë","data":null,"files":[]},"to":"main","thread":"chat","flows":{"main":{"route":["clerk"]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":3,"shared":{}}');
INSERT INTO moot.events VALUES ('r_eplw7du6wlzs', 2, 'routed', '{"at":1798615994.127016,"type":"routed","path":"main","decision":{"strategy":"skills","agents":["clerk"],"confidence":0.379,"reason":"clerk fits by its description, but only weakly."},"digest":"f5f5b5ac9be4a8fbc0b6f35e8ee6e00e"}');
INSERT INTO moot.events VALUES ('r_eplw7du6wlzs', 3, 'calling', '{"at":1798615994.127355,"type":"calling","path":"main/clerk","agent":"clerk","text":"Zoë","digest":"a95ccd3bf191f7a0e170bce3579b8907","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_eplw7du6wlzs', 4, 'sending', '{"at":1798615994.127659,"type":"sending","path":"main/clerk","exchange":0,"message_id":"a64de40dc9cf68942daaaff2a139e1ce","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_eplw7du6wlzs', 5, 'accepted', '{"at":1798615994.163222,"type":"accepted","path":"main/clerk","task_id":"e95813e7b9af95fbdec5a77d0931057f","context_id":"710097a0fdb950436d4b1216f68ab9f3"}');
INSERT INTO moot.events VALUES ('r_eplw7du6wlzs', 6, 'finished', '{"at":1798615994.173817,"type":"finished","path":"main/clerk","agent":"clerk","digest":"a95ccd3bf191f7a0e170bce3579b8907","reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"710097a0fdb950436d4b1216f68ab9f3","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_eplw7du6wlzs', 7, 'ended', '{"at":1798615994.177173,"type":"ended","status":"completed","reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":[],"memory":{"clerk":"Zoë after 0, visit 1"},"thread":{"contexts":{"clerk":{"id":"710097a0fdb950436d4b1216f68ab9f3","replica":"local"}},"notes":{"last main":"clerk"},"shared":{}},"roles":{"clerk":"author"}}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 1, 'started', '{"at":1798615994.188021,"type":"started","request":{"text":"bill","data":null,"files":[]},"to":"pay","thread":"t_i7z6uxtprg7w","flows":{"pay":{"sequence":[{"parallel":[{"call":"clerk"}],"race":true},{"call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":3,"shared":{}}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 2, 'calling', '{"at":1798615994.210596,"type":"calling","path":"pay/0/0/clerk","agent":"clerk","text":"bill","digest":"1f68f27e13653f01586ede2b2d6d5fcc","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 3, 'sending', '{"at":1798615994.213723,"type":"sending","path":"pay/0/0/clerk","exchange":0,"message_id":"9359c9c15a7c1e8a6d6fcea9f66934ca","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 4, 'accepted', '{"at":1798615994.233576,"type":"accepted","path":"pay/0/0/clerk","task_id":"f65edf2490ae32f2fe9f7d8bb910895e","context_id":"167e653b0432857c9ec6d549705fa772"}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 5, 'finished', '{"at":1798615994.236421,"type":"finished","path":"pay/0/0/clerk","agent":"clerk","digest":"1f68f27e13653f01586ede2b2d6d5fcc","reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"167e653b0432857c9ec6d549705fa772","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 6, 'decided', '{"at":1798615994.236618,"type":"decided","path":"pay/0","what":"settled","value":[0]}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 7, 'calling', '{"at":1798615994.240048,"type":"calling","path":"pay/1/till","agent":"till","text":"bill after 0, visit 1","digest":"79f7b82dbd5745a48bc2ae0374e05c13","shared":true,"context":null,"approvals":[],"has_request":false,"worktree":null}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 8, 'sending', '{"at":1798615994.270333,"type":"sending","path":"pay/1/till","exchange":0,"message_id":"5e5e1cdf0c75bd05ce10a1be962fb9aa","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 9, 'accepted', '{"at":1798615994.301962,"type":"accepted","path":"pay/1/till","task_id":"3b5a55b47c25466da0be3b3fd6e1f6b1","context_id":"435bb0010e7fa456a8e96acfa2c6d5df"}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 3, 'sending', '{"at":1798615994.985726,"type":"sending","path":"@plan/0/0/porter","exchange":0,"message_id":"e705337df98d263ba7654e0e6b3c5aae","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 4, 'calling', '{"at":1798615994.985879,"type":"calling","path":"@plan/0/1/till","agent":"till","text":"both","digest":"2adfe807b26f218797d1770208dc456d","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 5, 'sending', '{"at":1798615994.98615,"type":"sending","path":"@plan/0/1/till","exchange":0,"message_id":"d512941f254fc7b3e45046b1817dfbbb","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 8, 'finished', '{"at":1798615995.068204,"type":"finished","path":"@plan/0/1/till","agent":"till","digest":"2adfe807b26f218797d1770208dc456d","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"aa9667a35f3fa78f7a1f89270453ffe1","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 9, 'finished', '{"at":1798615995.068431,"type":"finished","path":"@plan/0/0/porter","agent":"porter","digest":"03319945910a4eb9bd6b7ebff4151199","reply":{"text":"Hello you","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"failure":null,"context_id":"646ca54ba4c04b462c3850b774bb2e3f","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 10, 'decided', '{"at":1798615995.068534,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 8, 'accepted', '{"at":1798615995.322932,"type":"accepted","path":"fit/0/fitter","task_id":"4ca45896af8a9c727d42a9909c04df9f","context_id":"2dbaf5aa8b811760040cf2ab594134f6"}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 13, 'decided', '{"at":1798615995.425863,"type":"decided","path":"fit/0","what":"worktree closed","value":{"tree":"00e1958a74ec7dfda0b5fecb4eafab4e08d26627","outside":[],"error":null}}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 10, 'finished', '{"at":1798615994.317419,"type":"finished","path":"pay/1/till","agent":"till","digest":"79f7b82dbd5745a48bc2ae0374e05c13","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"435bb0010e7fa456a8e96acfa2c6d5df","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 2, 'asked', '{"at":1798615994.347716,"type":"asked","path":"refund/0","id":"q_6c205bf0a9","kind":"approval","agent":null,"text":"Go?","digest":"52084ac6e0bc0006352ff59b1de4c84e","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[]}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 7, 'accepted', '{"at":1798615994.682428,"type":"accepted","path":"refund/1/clerk","task_id":"e57a1add2ff7ea09854184ed7c2fbae5","context_id":"710097a0fdb950436d4b1216f68ab9f3"}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 10, 'parked', '{"at":1798615994.705988,"type":"parked","memory":{}}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 2, 'decided', '{"at":1798615994.721532,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 3, 'decided', '{"at":1798615994.72166,"type":"decided","path":"@0","what":"saved","value":{"name":"Zoë","id":9223372036854775809}}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 4, 'decided', '{"at":1798615994.721806,"type":"decided","path":"porter","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 5, 'calling', '{"at":1798615994.721938,"type":"calling","path":"porter","agent":"porter","text":"hello","digest":"1b94b84dbd3a4f4aafac559ee9e82cd7","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 7, 'accepted', '{"at":1798615994.789008,"type":"accepted","path":"porter","task_id":"5f4e0fca0b6a7af4fae11f4cb9523cca","context_id":"30f9c9ab25294cdc420c9958721cc17b"}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 6, 'accepted', '{"at":1798615994.833215,"type":"accepted","path":"charge/0/porter","task_id":"2c0e7e1bd80013108ff071b3ce77702a","context_id":"30f9c9ab25294cdc420c9958721cc17b"}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 15, 'finished', '{"at":1798615994.913374,"type":"finished","path":"charge/1/till","agent":"till","digest":"e0233242444b55457848aa27cf89e302","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"ee60db15de8c2c12837f0c4fc23000de","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 6, 'accepted', '{"at":1798615994.968632,"type":"accepted","path":"choose/0/porter","task_id":"eb12c16b4f6d24504e7c70b435213817","context_id":"30f9c9ab25294cdc420c9958721cc17b"}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 7, 'finished', '{"at":1798615994.970169,"type":"finished","path":"choose/0/porter","agent":"porter","digest":"6b7f0be278054305c4b31e5f276e053e","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":3},"artifacts":[],"gaps":[]},"failure":null,"context_id":"30f9c9ab25294cdc420c9958721cc17b","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 8, 'decided', '{"at":1798615994.970327,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 9, 'decided', '{"at":1798615994.97039,"type":"decided","path":"@0","what":"saved","value":{"greetings":3}}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 10, 'decided', '{"at":1798615994.970556,"type":"decided","path":"","what":"shared is state","value":true}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 11, 'asked', '{"at":1798615994.970974,"type":"asked","path":"choose/1","id":"q_ca1b24c1e3","kind":"question","agent":null,"text":"Which plan, Zoë?","digest":"0ccda19f9503a2cf99d8300bf6304312","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":["basic","pro"]}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 4, 'decided', '{"at":1798615995.27205,"type":"decided","path":"fit/0","what":"worktree made","value":""}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 5, 'decided', '{"at":1798615995.272227,"type":"decided","path":"fit/0/fitter","what":"files before","value":"06b332250f5874958d7852ebc619bd2244393f37"}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 6, 'calling', '{"at":1798615995.272305,"type":"calling","path":"fit/0/fitter","agent":"fitter","text":"fit","digest":"16eb8c38b0bf61d93636dd69f38233fc","shared":false,"context":null,"approvals":[],"has_request":true,"worktree":"fit/0"}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 14, 'asked', '{"at":1798615995.450499,"type":"asked","path":"fit/1","id":"q_8103361cf3","kind":"approval","agent":null,"text":"Keep it?","digest":"db5101fe83d4a9b9fb3aea6e14bdb6bf","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[]}');
INSERT INTO moot.events VALUES ('r_qqit33zreagj', 11, 'ended', '{"at":1798615994.320495,"type":"ended","status":"failed","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"gaps":[],"memory":{"clerk":"bill after 0, visit 1"},"thread":{"contexts":{"clerk":{"id":"167e653b0432857c9ec6d549705fa772","replica":"local"},"till":{"id":"435bb0010e7fa456a8e96acfa2c6d5df","replica":"local"}},"notes":{},"shared":{}},"roles":null}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 4, 'answered', '{"at":1798615994.375116,"type":"answered","id":"q_6c205bf0a9","text":"yes","user":"","message_id":null,"is_settled_elsewhere":false}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 5, 'calling', '{"at":1798615994.400831,"type":"calling","path":"refund/1/clerk","agent":"clerk","text":"refund","digest":"0f09d75ff07a06068ccb6d39b92312c5","shared":true,"context":{"id":"710097a0fdb950436d4b1216f68ab9f3","replica":"local"},"approvals":["refund/0"],"has_request":false,"worktree":null}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 6, 'sending', '{"at":1798615994.401192,"type":"sending","path":"refund/1/clerk","exchange":0,"message_id":"b7643f75c1c6b6a0b44f3bb0b1da1411","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 9, 'asked', '{"at":1798615994.703526,"type":"asked","path":"refund/1/clerk","id":"q_da9f1223e7","kind":"question","agent":"clerk","text":"Which order?","digest":"","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[]}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 14, 'accepted', '{"at":1798615994.903486,"type":"accepted","path":"charge/1/till","task_id":"4b96407e547168efeb7294f64c905448","context_id":"ee60db15de8c2c12837f0c4fc23000de"}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 6, 'accepted', '{"at":1798615995.032272,"type":"accepted","path":"@plan/0/1/till","task_id":"ba80fa1503b1bfc4f09d43a33a464f69","context_id":"aa9667a35f3fa78f7a1f89270453ffe1"}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 7, 'accepted', '{"at":1798615995.043384,"type":"accepted","path":"@plan/0/0/porter","task_id":"ae3dd20456ef6fbfee2dc439e808c3c2","context_id":"646ca54ba4c04b462c3850b774bb2e3f"}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 1, 'started', '{"at":1798615995.08965,"type":"started","request":{"text":"fit","data":null,"files":[]},"to":"fit","thread":"t_iniljs27e6iw","flows":{"fit":{"sequence":[{"worktree":{},"call":"fitter"},{"approve":"Keep it?"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":3,"shared":{}}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 1, 'started', '{"at":1798615994.327937,"type":"started","request":{"text":"refund","data":null,"files":[]},"to":"refund","thread":"chat","flows":{"refund":{"sequence":[{"approve":"Go?"},{"call":"clerk"},{"call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":3,"shared":{}}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 3, 'parked', '{"at":1798615994.368094,"type":"parked","memory":{}}');
INSERT INTO moot.events VALUES ('r_243xzdgzy74c', 8, 'paused', '{"at":1798615994.691872,"type":"paused","path":"refund/1/clerk","question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0},"may_settle_itself":false},"undelivered":null}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 1, 'started', '{"at":1798615994.714033,"type":"started","request":{"text":"hello","data":null,"files":[]},"to":"porter","thread":"account","flows":{},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":3,"shared":{"name":"Zoë","id":9223372036854775809}}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 6, 'sending', '{"at":1798615994.760606,"type":"sending","path":"porter","exchange":0,"message_id":"a9ae2e404edb2edd17cce90ac84b075c","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 8, 'finished', '{"at":1798615994.7943,"type":"finished","path":"porter","agent":"porter","digest":"1b94b84dbd3a4f4aafac559ee9e82cd7","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"failure":null,"context_id":"30f9c9ab25294cdc420c9958721cc17b","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 9, 'decided', '{"at":1798615994.794533,"type":"decided","path":"@1","what":"saved","value":{"greetings":1}}');
INSERT INTO moot.events VALUES ('r_lca3zynluxq3', 10, 'ended', '{"at":1798615994.795232,"type":"ended","status":"completed","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":[],"memory":{"porter":"Hello Zoë"},"thread":{"contexts":{"porter":{"id":"30f9c9ab25294cdc420c9958721cc17b","replica":"local"}},"notes":{},"shared":{"name":"Zoë","id":9223372036854775809,"greetings":1}},"roles":{"porter":"author"}}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 1, 'started', '{"at":1798615994.808174,"type":"started","request":{"text":"charge","data":null,"files":[]},"to":"charge","thread":"account","flows":{"charge":{"sequence":[{"call":"porter"},{"input":"{{ shared.id }}","save":"receipt","call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":3,"shared":{}}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 2, 'decided', '{"at":1798615994.819092,"type":"decided","path":"","what":"shared before","value":{"name":"Zoë","id":9223372036854775809,"greetings":1}}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 3, 'decided', '{"at":1798615994.819414,"type":"decided","path":"charge/0/porter","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 4, 'calling', '{"at":1798615994.819511,"type":"calling","path":"charge/0/porter","agent":"porter","text":"charge","digest":"8917756c63801e17bf9ce8e3505fa249","shared":true,"context":{"id":"30f9c9ab25294cdc420c9958721cc17b","replica":"local"},"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 5, 'sending', '{"at":1798615994.819795,"type":"sending","path":"charge/0/porter","exchange":0,"message_id":"5ac54baad65e2be610613a61112a0b42","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 7, 'finished', '{"at":1798615994.848919,"type":"finished","path":"charge/0/porter","agent":"porter","digest":"8917756c63801e17bf9ce8e3505fa249","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":2},"artifacts":[],"gaps":[]},"failure":null,"context_id":"30f9c9ab25294cdc420c9958721cc17b","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 8, 'decided', '{"at":1798615994.849109,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 9, 'decided', '{"at":1798615994.849187,"type":"decided","path":"@0","what":"saved","value":{"greetings":2}}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 10, 'decided', '{"at":1798615994.854779,"type":"decided","path":"","what":"shared is state","value":true}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 11, 'decided', '{"at":1798615994.855354,"type":"decided","path":"charge/1/till","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 12, 'calling', '{"at":1798615994.85548,"type":"calling","path":"charge/1/till","agent":"till","text":"9223372036854775809","digest":"e0233242444b55457848aa27cf89e302","shared":true,"context":null,"approvals":[],"has_request":false,"worktree":null}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 13, 'sending', '{"at":1798615994.855794,"type":"sending","path":"charge/1/till","exchange":0,"message_id":"9b120f2be88869deee97b793bfa07d83","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_fxdocam6i7y6', 16, 'ended', '{"at":1798615994.923794,"type":"ended","status":"failed","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"gaps":[],"memory":{"porter":"Hello Zoë"},"thread":{"contexts":{"porter":{"id":"30f9c9ab25294cdc420c9958721cc17b","replica":"local"},"till":{"id":"ee60db15de8c2c12837f0c4fc23000de","replica":"local"}},"notes":{},"shared":{"name":"Zoë","id":9223372036854775809,"greetings":2}},"roles":null}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 1, 'started', '{"at":1798615994.92783,"type":"started","request":{"text":"choose","data":null,"files":[]},"to":"choose","thread":"account","flows":{"choose":{"save":"plan","sequence":[{"call":"porter"},{"question":"Which plan, {{ shared.name }}?","choices":["basic","pro"]}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":3,"shared":{}}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 2, 'decided', '{"at":1798615994.940519,"type":"decided","path":"","what":"shared before","value":{"name":"Zoë","id":9223372036854775809,"greetings":2}}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 3, 'decided', '{"at":1798615994.940838,"type":"decided","path":"choose/0/porter","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 4, 'calling', '{"at":1798615994.940984,"type":"calling","path":"choose/0/porter","agent":"porter","text":"choose","digest":"6b7f0be278054305c4b31e5f276e053e","shared":true,"context":{"id":"30f9c9ab25294cdc420c9958721cc17b","replica":"local"},"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 5, 'sending', '{"at":1798615994.941291,"type":"sending","path":"choose/0/porter","exchange":0,"message_id":"f801c4104e90f47c47431aaf0c630b97","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_zpajhzskxsdj', 12, 'parked', '{"at":1798615994.974601,"type":"parked","memory":{"porter":"Hello Zoë"}}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 2, 'calling', '{"at":1798615994.985365,"type":"calling","path":"@plan/0/0/porter","agent":"porter","text":"both","digest":"03319945910a4eb9bd6b7ebff4151199","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 1, 'started', '{"at":1798615994.977959,"type":"started","request":{"text":"both","data":null,"files":[]},"to":"@plan","thread":"t_223m7gzqvd5y","flows":{"@plan":{"steps":[{"agent":"porter","instruction":"","stage":1},{"agent":"till","instruction":"","stage":1}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":3,"shared":{}}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 11, 'decided', '{"at":1798615995.080029,"type":"decided","path":"@0","what":"saved","value":{"greetings":1}}');
INSERT INTO moot.events VALUES ('r_vwt3xp4dbt4s', 12, 'ended', '{"at":1798615995.080274,"type":"ended","status":"completed","reply":{"text":"## porter\n\nHello you\n\n## till\n\nFailed (agent_failed): till: The till is shut.","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":["Step @plan/0 lacks till, which failed."],"memory":{"porter":"Hello you"},"thread":{"contexts":{"till":{"id":"aa9667a35f3fa78f7a1f89270453ffe1","replica":"local"},"porter":{"id":"646ca54ba4c04b462c3850b774bb2e3f","replica":"local"}},"notes":{},"shared":{"greetings":1}},"roles":{"porter":"request","till":"aside"}}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 2, 'decided', '{"at":1798615995.199179,"type":"decided","path":"","what":"uncommitted cdbc9fcf4f0029439738cefa19d68b85a39dd98b 06b332250f5874958d7852ebc619bd2244393f37","value":{"base64":"UEFDSwAAAAIAAAAAAp0IgjvYqOq1EK1qx1yCPP0+0x4=","file":null}}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 3, 'decided', '{"at":1798615995.199293,"type":"decided","path":"fit/0","what":"worktree","value":{"snapshot":{"head":"cdbc9fcf4f0029439738cefa19d68b85a39dd98b","tree":"06b332250f5874958d7852ebc619bd2244393f37"},"start":"06b332250f5874958d7852ebc619bd2244393f37","epoch":0,"setup":[],"setup_timeout":900,"label":"fitter"}}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 7, 'sending', '{"at":1798615995.293648,"type":"sending","path":"fit/0/fitter","exchange":0,"message_id":"f8f4171f94db968a341d9128300f983d","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 9, 'decided', '{"at":1798615995.397523,"type":"decided","path":"","what":"diff 06b332250f5874958d7852ebc619bd2244393f37 00e1958a74ec7dfda0b5fecb4eafab4e08d26627","value":{"files":[{"name":"a.txt","lines":[1,1]}],"prefix":"","patch":{"base64":"ZGlmZiAtLWdpdCBhL2EudHh0IGIvYS50eHQKaW5kZXggNTYyNmFiZjBmNzJlNThkN2ExNTMzNjhiYTU3ZGI0YzY3M2MwZTE3MS4uNzZmZmU2ZDQzYjM1OGYyZjM0YTY0ZTYyMDU3OGU1YTJlOGZiMmYxYyAxMDA2NDQKLS0tIGEvYS50eHQKKysrIGIvYS50eHQKQEAgLTEgKzEgQEAKLW9uZQorZml0dGVkCg==","file":null}}}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 10, 'decided', '{"at":1798615995.397657,"type":"decided","path":"fit/0","what":"worktree files","value":{"tree":"00e1958a74ec7dfda0b5fecb4eafab4e08d26627","at":1798615995.397654,"is_restoring":false}}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 11, 'decided', '{"at":1798615995.397693,"type":"decided","path":"fit/0/fitter","what":"files after","value":{"tree":"00e1958a74ec7dfda0b5fecb4eafab4e08d26627","at":1798615995.397654,"is_restoring":false}}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 12, 'finished', '{"at":1798615995.397736,"type":"finished","path":"fit/0/fitter","agent":"fitter","digest":"16eb8c38b0bf61d93636dd69f38233fc","reply":{"text":"Fitted.","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"2dbaf5aa8b811760040cf2ab594134f6","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_s7c26xodnvht', 15, 'parked', '{"at":1798615995.453341,"type":"parked","memory":{"fitter":"Fitted.\n\nchanges.patch of step fit/0: 1 file, +1 -1\n- a.txt (+1 -1)"}}');
INSERT INTO moot.format VALUES (1);
INSERT INTO moot.paces VALUES ('null', 59999, '2026-12-30 07:33:15.090844+00');
INSERT INTO moot.questions VALUES ('r_243xzdgzy74c', 'q_6c205bf0a9', '', 0);
INSERT INTO moot.questions VALUES ('r_243xzdgzy74c', 'q_da9f1223e7', '', 1);
INSERT INTO moot.questions VALUES ('r_zpajhzskxsdj', 'q_ca1b24c1e3', '', 1);
INSERT INTO moot.questions VALUES ('r_s7c26xodnvht', 'q_8103361cf3', '', 1);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (7, 'r_zpajhzskxsdj', '', 'account', 'input_required', 1798615994.974601, NULL, NULL, 0, 'choose r_zpajhzskxsdj', 12, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (5, 'r_lca3zynluxq3', '', 'account', 'completed', 1798615994.795232, NULL, NULL, 1, 'hello r_lca3zynluxq3', 10, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (2, 'r_eplw7du6wlzs', '', 'chat', 'completed', 1798615994.177173, NULL, NULL, 1, 'zoë r_eplw7du6wlzs', 7, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (8, 'r_vwt3xp4dbt4s', '', 't_223m7gzqvd5y', 'completed', 1798615995.080274, NULL, NULL, 1, 'both r_vwt3xp4dbt4s', 12, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (3, 'r_qqit33zreagj', '', 't_i7z6uxtprg7w', 'failed', 1798615994.320495, NULL, NULL, 1, 'bill r_qqit33zreagj', 11, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (6, 'r_fxdocam6i7y6', '', 'account', 'failed', 1798615994.923794, NULL, NULL, 1, 'charge r_fxdocam6i7y6', 16, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (4, 'r_243xzdgzy74c', '', 'chat', 'input_required', 1798615994.705988, NULL, NULL, 0, 'refund r_243xzdgzy74c', 10, 1);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (9, 'r_s7c26xodnvht', '', 't_iniljs27e6iw', 'input_required', 1798615995.453341, NULL, NULL, 0, 'fit r_s7c26xodnvht', 15, 0);
INSERT INTO moot.secret VALUES ('none');
INSERT INTO moot_tasks.contexts VALUES ('167e653b0432857c9ec6d549705fa772', '', 'clerk', 1798615994.228798, '{"visits": 1}');
INSERT INTO moot_tasks.contexts VALUES ('710097a0fdb950436d4b1216f68ab9f3', '', 'clerk', 1798615994.682754, '{"visits": 2}');
INSERT INTO moot_tasks.format VALUES (1);
INSERT INTO moot_tasks.messages VALUES ('a64de40dc9cf68942daaaff2a139e1ce', '', 'clerk', 'e95813e7b9af95fbdec5a77d0931057f');
INSERT INTO moot_tasks.messages VALUES ('9359c9c15a7c1e8a6d6fcea9f66934ca', '', 'clerk', 'f65edf2490ae32f2fe9f7d8bb910895e');
INSERT INTO moot_tasks.messages VALUES ('5e5e1cdf0c75bd05ce10a1be962fb9aa', '', 'till', '3b5a55b47c25466da0be3b3fd6e1f6b1');
INSERT INTO moot_tasks.messages VALUES ('b7643f75c1c6b6a0b44f3bb0b1da1411', '', 'clerk', 'e57a1add2ff7ea09854184ed7c2fbae5');
INSERT INTO moot_tasks.messages VALUES ('a9ae2e404edb2edd17cce90ac84b075c', '', 'porter', '5f4e0fca0b6a7af4fae11f4cb9523cca');
INSERT INTO moot_tasks.messages VALUES ('5ac54baad65e2be610613a61112a0b42', '', 'porter', '2c0e7e1bd80013108ff071b3ce77702a');
INSERT INTO moot_tasks.messages VALUES ('9b120f2be88869deee97b793bfa07d83', '', 'till', '4b96407e547168efeb7294f64c905448');
INSERT INTO moot_tasks.messages VALUES ('f801c4104e90f47c47431aaf0c630b97', '', 'porter', 'eb12c16b4f6d24504e7c70b435213817');
INSERT INTO moot_tasks.messages VALUES ('d512941f254fc7b3e45046b1817dfbbb', '', 'till', 'ba80fa1503b1bfc4f09d43a33a464f69');
INSERT INTO moot_tasks.messages VALUES ('e705337df98d263ba7654e0e6b3c5aae', '', 'porter', 'ae3dd20456ef6fbfee2dc439e808c3c2');
INSERT INTO moot_tasks.messages VALUES ('f8f4171f94db968a341d9128300f983d', '', 'fitter', '4ca45896af8a9c727d42a9909c04df9f');
INSERT INTO moot_tasks.tasks VALUES ('e95813e7b9af95fbdec5a77d0931057f', 'clerk', '', '710097a0fdb950436d4b1216f68ab9f3', 'completed', 1798615994.163526, NULL, 1, 'a9390cb02bf17e86', '{"request":"Zoë","answer":"Zoë after 0, visit 1"}', '{"id":"e95813e7b9af95fbdec5a77d0931057f","context_id":"710097a0fdb950436d4b1216f68ab9f3","state":"completed","updated":1798615994.163526,"messages":[{"id":"a64de40dc9cf68942daaaff2a139e1ce","text":"Zoë","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"run":"r_eplw7du6wlzs","turn":0,"hops":1}}}],"reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('f65edf2490ae32f2fe9f7d8bb910895e', 'clerk', '', '167e653b0432857c9ec6d549705fa772', 'completed', 1798615994.228798, NULL, 1, 'e281b5c2feea74cf', '{"request":"bill","answer":"bill after 0, visit 1"}', '{"id":"f65edf2490ae32f2fe9f7d8bb910895e","context_id":"167e653b0432857c9ec6d549705fa772","state":"completed","updated":1798615994.228798,"messages":[{"id":"9359c9c15a7c1e8a6d6fcea9f66934ca","text":"bill","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"run":"r_qqit33zreagj","turn":0,"hops":1}}}],"reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('3b5a55b47c25466da0be3b3fd6e1f6b1', 'till', '', '435bb0010e7fa456a8e96acfa2c6d5df', 'failed', 1798615994.304528, NULL, 1, '382bc631402576eb', NULL, '{"id":"3b5a55b47c25466da0be3b3fd6e1f6b1","context_id":"435bb0010e7fa456a8e96acfa2c6d5df","state":"failed","updated":1798615994.304528,"messages":[{"id":"5e5e1cdf0c75bd05ce10a1be962fb9aa","text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"run":"r_qqit33zreagj","turn":0,"hops":1}}}],"reply":null,"question":null,"failure":{"code":"agent_failed","message":"The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('e57a1add2ff7ea09854184ed7c2fbae5', 'clerk', '', '710097a0fdb950436d4b1216f68ab9f3', 'waiting', 1798615994.682754, NULL, 1, '13308c58f9617d9e', NULL, '{"id":"e57a1add2ff7ea09854184ed7c2fbae5","context_id":"710097a0fdb950436d4b1216f68ab9f3","state":"waiting","updated":1798615994.682754,"messages":[{"id":"b7643f75c1c6b6a0b44f3bb0b1da1411","text":"refund","data":null,"files":[],"context_id":"710097a0fdb950436d4b1216f68ab9f3","task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"run":"r_243xzdgzy74c","turn":0,"hops":1}}}],"reply":null,"question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0},"may_settle_itself":false},"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('5f4e0fca0b6a7af4fae11f4cb9523cca', 'porter', '', '30f9c9ab25294cdc420c9958721cc17b', 'completed', 1798615994.789314, NULL, 1, '1cfcb9182b0cd3f8', '{"request":"hello","answer":"Hello Zoë"}', '{"id":"5f4e0fca0b6a7af4fae11f4cb9523cca","context_id":"30f9c9ab25294cdc420c9958721cc17b","state":"completed","updated":1798615994.789314,"messages":[{"id":"a9ae2e404edb2edd17cce90ac84b075c","text":"hello","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809}","run":"r_lca3zynluxq3","turn":0,"hops":1}}}],"reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('2c0e7e1bd80013108ff071b3ce77702a', 'porter', '', '30f9c9ab25294cdc420c9958721cc17b', 'completed', 1798615994.835916, NULL, 1, '82b6cd4a3f9f7b31', '{"request":"charge","answer":"Hello Zoë"}', '{"id":"2c0e7e1bd80013108ff071b3ce77702a","context_id":"30f9c9ab25294cdc420c9958721cc17b","state":"completed","updated":1798615994.835916,"messages":[{"id":"5ac54baad65e2be610613a61112a0b42","text":"charge","data":null,"files":[],"context_id":"30f9c9ab25294cdc420c9958721cc17b","task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809,\"greetings\":1}","run":"r_fxdocam6i7y6","turn":0,"hops":1}}}],"reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":2},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('4b96407e547168efeb7294f64c905448', 'till', '', 'ee60db15de8c2c12837f0c4fc23000de', 'failed', 1798615994.903737, NULL, 1, 'e969d71d245505bf', NULL, '{"id":"4b96407e547168efeb7294f64c905448","context_id":"ee60db15de8c2c12837f0c4fc23000de","state":"failed","updated":1798615994.903737,"messages":[{"id":"9b120f2be88869deee97b793bfa07d83","text":"9223372036854775809","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809,\"greetings\":2}","run":"r_fxdocam6i7y6","turn":0,"hops":1}}}],"reply":null,"question":null,"failure":{"code":"agent_failed","message":"The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('eb12c16b4f6d24504e7c70b435213817', 'porter', '', '30f9c9ab25294cdc420c9958721cc17b', 'completed', 1798615994.962007, NULL, 1, '399335c21ddf0368', '{"request":"choose","answer":"Hello Zoë"}', '{"id":"eb12c16b4f6d24504e7c70b435213817","context_id":"30f9c9ab25294cdc420c9958721cc17b","state":"completed","updated":1798615994.962007,"messages":[{"id":"f801c4104e90f47c47431aaf0c630b97","text":"choose","data":null,"files":[],"context_id":"30f9c9ab25294cdc420c9958721cc17b","task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809,\"greetings\":2}","run":"r_zpajhzskxsdj","turn":0,"hops":1}}}],"reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":3},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('ba80fa1503b1bfc4f09d43a33a464f69', 'till', '', 'aa9667a35f3fa78f7a1f89270453ffe1', 'failed', 1798615995.043606, NULL, 1, '8bc3b2a6647d3074', NULL, '{"id":"ba80fa1503b1bfc4f09d43a33a464f69","context_id":"aa9667a35f3fa78f7a1f89270453ffe1","state":"failed","updated":1798615995.043606,"messages":[{"id":"d512941f254fc7b3e45046b1817dfbbb","text":"both","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"run":"r_vwt3xp4dbt4s","turn":0,"hops":1}}}],"reply":null,"question":null,"failure":{"code":"agent_failed","message":"The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('ae3dd20456ef6fbfee2dc439e808c3c2', 'porter', '', '646ca54ba4c04b462c3850b774bb2e3f', 'completed', 1798615995.044628, NULL, 1, '25cc108d4c57eef6', '{"request":"both","answer":"Hello you"}', '{"id":"ae3dd20456ef6fbfee2dc439e808c3c2","context_id":"646ca54ba4c04b462c3850b774bb2e3f","state":"completed","updated":1798615995.044628,"messages":[{"id":"e705337df98d263ba7654e0e6b3c5aae","text":"both","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop","seconds":600,"run":"r_vwt3xp4dbt4s","turn":0,"hops":1}}}],"reply":{"text":"Hello you","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('4ca45896af8a9c727d42a9909c04df9f', 'fitter', '', '2dbaf5aa8b811760040cf2ab594134f6', 'completed', 1798615995.327571, NULL, 1, '37e90c47956a19b4', '{"request":"fit","answer":"Fitted."}', '{"id":"4ca45896af8a9c727d42a9909c04df9f","context_id":"2dbaf5aa8b811760040cf2ab594134f6","state":"completed","updated":1798615995.327571,"messages":[{"id":"f8f4171f94db968a341d9128300f983d","text":"fit","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"workspace":"/srv/shop/teams/cefd744062d0698a/worktrees/r_s7c26xodnvht/work/69baf172251b/files/tmpccvmltbc","seconds":600,"worktree":{"copy":"/srv/shop/teams/cefd744062d0698a/worktrees/r_s7c26xodnvht/work/69baf172251b/files/tmpccvmltbc","original":"/srv/shop"},"run":"r_s7c26xodnvht","turn":0,"hops":1}}}],"reply":{"text":"Fitted.","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
SELECT pg_catalog.setval('moot.runs_seq_seq', 9, true);
SELECT pg_catalog.setval('moot.tickets_seq_seq', 1, false);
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
ALTER TABLE ONLY moot.owners
    ADD CONSTRAINT owners_pkey PRIMARY KEY (id);
ALTER TABLE ONLY moot.paces
    ADD CONSTRAINT paces_pkey PRIMARY KEY (key);
ALTER TABLE ONLY moot.questions
    ADD CONSTRAINT questions_pkey PRIMARY KEY (run, id, approver);
ALTER TABLE ONLY moot.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY moot.runs
    ADD CONSTRAINT runs_seq_key UNIQUE (seq);
ALTER TABLE ONLY moot.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (run, path);
ALTER TABLE ONLY moot_tasks.contexts
    ADD CONSTRAINT contexts_pkey PRIMARY KEY (id, caller, agent);
ALTER TABLE ONLY moot_tasks.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id, caller, agent);
ALTER TABLE ONLY moot_tasks.owners
    ADD CONSTRAINT owners_pkey PRIMARY KEY (id);
ALTER TABLE ONLY moot_tasks.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id, agent);
CREATE INDEX questions_by_approver ON moot.questions USING btree (approver, open);
CREATE INDEX runs_by_thread ON moot.runs USING btree (thread, "user", seq);
CREATE INDEX runs_by_user ON moot.runs USING btree ("user", seq);
CREATE INDEX runs_owned ON moot.runs USING btree (owner) WHERE ((owner IS NOT NULL) AND (due IS NOT NULL));
CREATE INDEX runs_unfinished ON moot.runs USING btree (thread, "user", seq) WHERE (status = ANY (ARRAY['queued'::text, 'working'::text, 'input_required'::text]));
CREATE INDEX runs_working ON moot.runs USING btree ("user") WHERE (status = 'working'::text);
CREATE INDEX tickets_by_agent ON moot.tickets USING btree (agent, seq);
CREATE INDEX tasks_by_context ON moot_tasks.tasks USING btree (context, agent, updated);
CREATE INDEX tasks_by_time ON moot_tasks.tasks USING btree (updated);
