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
INSERT INTO moot.audit VALUES (1798618884.428733, 'r_5mwhdakjzt25', 0, '{"time":"2026-12-30T08:21:24.428733+00:00","event":"asked","user":null,"requester":null,"run_id":"r_5mwhdakjzt25","thread":"t_qckhsvmhtf2y","to":"main","request":"pruned","retry_of":null}');
INSERT INTO moot.audit VALUES (1798618884.61887, 'r_5mwhdakjzt25', 2, '{"time":"2026-12-30T08:21:24.618870+00:00","event":"called","user":null,"requester":null,"run_id":"r_5mwhdakjzt25","thread":"t_qckhsvmhtf2y","agent":"clerk","path":"main/clerk"}');
INSERT INTO moot.audit VALUES (1798618884.711605, 'r_5mwhdakjzt25', 6, '{"time":"2026-12-30T08:21:24.711605+00:00","event":"ended","user":null,"requester":null,"run_id":"r_5mwhdakjzt25","thread":"t_qckhsvmhtf2y","status":"completed","error":null}');
INSERT INTO moot.events VALUES ('r_nff7ixllrplw', 1, 'started', '{"at":1798618885.680883,"type":"started","request":{"text":"Zoë","data":null,"files":[]},"to":"main","thread":"chat","flows":{"main":{"route":["clerk"]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":4,"shared":{}}');
INSERT INTO moot.events VALUES ('r_nff7ixllrplw', 2, 'routed', '{"at":1798618885.695399,"type":"routed","path":"main","decision":{"strategy":"skills","agents":["clerk"],"confidence":0.379,"reason":"clerk fits by its description, but only weakly."},"digest":"f5f5b5ac9be4a8fbc0b6f35e8ee6e00e"}');
INSERT INTO moot.events VALUES ('r_nff7ixllrplw', 3, 'calling', '{"at":1798618885.695602,"type":"calling","path":"main/clerk","agent":"clerk","text":"Zoë","digest":"a95ccd3bf191f7a0e170bce3579b8907","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_nff7ixllrplw', 4, 'sending', '{"at":1798618885.695797,"type":"sending","path":"main/clerk","exchange":0,"message_id":"8ee67bce6f7d03ae190d8f1d764892b2","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_nff7ixllrplw', 5, 'accepted', '{"at":1798618885.7035,"type":"accepted","path":"main/clerk","task_id":"5e893f57dd811a5ebbe650bfc9418bc7","context_id":"8ae2a80bf0ea6eef4fe4bf89b7889d53"}');
INSERT INTO moot.events VALUES ('r_nff7ixllrplw', 6, 'finished', '{"at":1798618885.705887,"type":"finished","path":"main/clerk","agent":"clerk","digest":"a95ccd3bf191f7a0e170bce3579b8907","reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"8ae2a80bf0ea6eef4fe4bf89b7889d53","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_nff7ixllrplw', 7, 'ended', '{"at":1798618885.707806,"type":"ended","status":"completed","reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":[],"memory":{"clerk":"Zoë after 0, visit 1"},"thread":{"contexts":{"clerk":{"id":"8ae2a80bf0ea6eef4fe4bf89b7889d53","replica":"local"}},"notes":{"last main":"clerk"},"shared":{}},"roles":{"clerk":"author"}}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 1, 'started', '{"at":1798618885.709865,"type":"started","request":{"text":"bill","data":null,"files":[]},"to":"pay","thread":"t_3a6di7ptgyap","flows":{"pay":{"sequence":[{"parallel":[{"call":"clerk"}],"race":true},{"call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":4,"shared":{}}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 2, 'calling', '{"at":1798618885.712609,"type":"calling","path":"pay/0/0/clerk","agent":"clerk","text":"bill","digest":"1f68f27e13653f01586ede2b2d6d5fcc","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 3, 'sending', '{"at":1798618885.712789,"type":"sending","path":"pay/0/0/clerk","exchange":0,"message_id":"eca43d1c150327ef8bbf5d693adf5290","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 4, 'accepted', '{"at":1798618885.720158,"type":"accepted","path":"pay/0/0/clerk","task_id":"6a1c88a600b0d0e0d1235ac1e41cd7d8","context_id":"0eccd57134e14064f2ed67d8f8de12b7"}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 5, 'finished', '{"at":1798618885.724175,"type":"finished","path":"pay/0/0/clerk","agent":"clerk","digest":"1f68f27e13653f01586ede2b2d6d5fcc","reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"0eccd57134e14064f2ed67d8f8de12b7","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 6, 'decided', '{"at":1798618885.724315,"type":"decided","path":"pay/0","what":"settled","value":[0]}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 7, 'calling', '{"at":1798618885.725692,"type":"calling","path":"pay/1/till","agent":"till","text":"bill after 0, visit 1","digest":"79f7b82dbd5745a48bc2ae0374e05c13","shared":true,"context":null,"approvals":[],"has_request":false,"worktree":null}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 8, 'sending', '{"at":1798618885.860799,"type":"sending","path":"pay/1/till","exchange":0,"message_id":"5048e52f0aa5cf2a2820787263d37213","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 9, 'accepted', '{"at":1798618885.869468,"type":"accepted","path":"pay/1/till","task_id":"63e081ebd38e5f81004f51f3bdc8e45e","context_id":"77294bfea886a4e02b82f819fc6a8d27"}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 9, 'decided', '{"at":1798618886.024254,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 8, 'accepted', '{"at":1798618886.201064,"type":"accepted","path":"fit/0/fitter","task_id":"b0123cbb83c831616473790b77e271e6","context_id":"9e37ca355d86c19990f45fec8549589f"}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 14, 'asked', '{"at":1798618886.248801,"type":"asked","path":"fit/1","id":"q_b0520f9bfd","kind":"approval","agent":null,"text":"Keep it?","digest":"db5101fe83d4a9b9fb3aea6e14bdb6bf","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[]}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 10, 'finished', '{"at":1798618885.873431,"type":"finished","path":"pay/1/till","agent":"till","digest":"79f7b82dbd5745a48bc2ae0374e05c13","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"77294bfea886a4e02b82f819fc6a8d27","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 2, 'asked', '{"at":1798618885.891574,"type":"asked","path":"refund/0","id":"q_3cf31ddbf2","kind":"approval","agent":null,"text":"Go?","digest":"52084ac6e0bc0006352ff59b1de4c84e","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[]}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 4, 'answered', '{"at":1798618885.895331,"type":"answered","id":"q_3cf31ddbf2","text":"yes","user":"","message_id":null,"is_settled_elsewhere":false}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 5, 'calling', '{"at":1798618885.901672,"type":"calling","path":"refund/1/clerk","agent":"clerk","text":"refund","digest":"0f09d75ff07a06068ccb6d39b92312c5","shared":true,"context":{"id":"8ae2a80bf0ea6eef4fe4bf89b7889d53","replica":"local"},"approvals":["refund/0"],"has_request":false,"worktree":null}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 6, 'sending', '{"at":1798618885.901882,"type":"sending","path":"refund/1/clerk","exchange":0,"message_id":"43ed86806700f797f5a98cbfb96aaacb","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 10, 'parked', '{"at":1798618885.918253,"type":"parked","memory":{}}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 2, 'decided', '{"at":1798618885.922662,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 3, 'decided', '{"at":1798618885.923496,"type":"decided","path":"@0","what":"saved","value":{"name":"Zoë","id":9223372036854775809}}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 4, 'decided', '{"at":1798618885.923584,"type":"decided","path":"porter","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 5, 'calling', '{"at":1798618885.923645,"type":"calling","path":"porter","agent":"porter","text":"hello","digest":"1b94b84dbd3a4f4aafac559ee9e82cd7","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 1, 'started', '{"at":1798618885.960514,"type":"started","request":{"text":"charge","data":null,"files":[]},"to":"charge","thread":"account","flows":{"charge":{"sequence":[{"call":"porter"},{"input":"{{ shared.id }}","save":"receipt","call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":4,"shared":{}}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 16, 'ended', '{"at":1798618885.987681,"type":"ended","status":"failed","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"gaps":[],"memory":{"porter":"Hello Zoë"},"thread":{"contexts":{"porter":{"id":"2965eb4232b9134bb701447310c540f8","replica":"local"},"till":{"id":"607de5776bc1a6e074493ac828ff4e93","replica":"local"}},"notes":{},"shared":{"name":"Zoë","id":9223372036854775809,"greetings":2}},"roles":null}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 12, 'parked', '{"at":1798618886.003476,"type":"parked","memory":{"porter":"Hello Zoë"}}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 2, 'calling', '{"at":1798618886.007485,"type":"calling","path":"@plan/0/0/porter","agent":"porter","text":"both","digest":"03319945910a4eb9bd6b7ebff4151199","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 3, 'sending', '{"at":1798618886.007644,"type":"sending","path":"@plan/0/0/porter","exchange":0,"message_id":"f5eef2fd97edf9d0d548a7f0d6d76f49","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 4, 'calling', '{"at":1798618886.007712,"type":"calling","path":"@plan/0/1/till","agent":"till","text":"both","digest":"2adfe807b26f218797d1770208dc456d","shared":true,"context":null,"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 5, 'sending', '{"at":1798618886.007815,"type":"sending","path":"@plan/0/1/till","exchange":0,"message_id":"0c8676151549eb600e28a685d198c8ea","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 11, 'decided', '{"at":1798618886.031561,"type":"decided","path":"@0","what":"saved","value":{"greetings":1}}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 12, 'ended', '{"at":1798618886.03175,"type":"ended","status":"completed","reply":{"text":"## porter\n\nHello you\n\n## till\n\nFailed (agent_failed): till: The till is shut.","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":["Step @plan/0 lacks till, which failed."],"memory":{"porter":"Hello you"},"thread":{"contexts":{"porter":{"id":"00902c3af21db3fae8aad8e3cc3e32f4","replica":"local"},"till":{"id":"598394c0d3fdcab29ebb9d2c0c59dbb1","replica":"local"}},"notes":{},"shared":{"greetings":1}},"roles":{"porter":"request","till":"aside"}}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 2, 'decided', '{"at":1798618886.115749,"type":"decided","path":"","what":"uncommitted 942a4cbace5cce30c3d20d1535d289a73daf047d 06b332250f5874958d7852ebc619bd2244393f37","value":{"base64":"UEFDSwAAAAIAAAAAAp0IgjvYqOq1EK1qx1yCPP0+0x4=","file":null}}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 3, 'decided', '{"at":1798618886.115848,"type":"decided","path":"fit/0","what":"worktree","value":{"snapshot":{"head":"942a4cbace5cce30c3d20d1535d289a73daf047d","tree":"06b332250f5874958d7852ebc619bd2244393f37"},"start":"06b332250f5874958d7852ebc619bd2244393f37","epoch":0,"setup":[],"setup_timeout":900,"label":"fitter"}}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 7, 'sending', '{"at":1798618886.193118,"type":"sending","path":"fit/0/fitter","exchange":0,"message_id":"1b774efd68ce356842d27b47cad51962","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 13, 'decided', '{"at":1798618886.244165,"type":"decided","path":"fit/0","what":"worktree closed","value":{"tree":"00e1958a74ec7dfda0b5fecb4eafab4e08d26627","outside":[],"error":null}}');
INSERT INTO moot.events VALUES ('r_icwxbkrdnrvh', 11, 'ended', '{"at":1798618885.875583,"type":"ended","status":"failed","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"gaps":[],"memory":{"clerk":"bill after 0, visit 1"},"thread":{"contexts":{"clerk":{"id":"0eccd57134e14064f2ed67d8f8de12b7","replica":"local"},"till":{"id":"77294bfea886a4e02b82f819fc6a8d27","replica":"local"}},"notes":{},"shared":{}},"roles":null}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 7, 'accepted', '{"at":1798618885.909253,"type":"accepted","path":"refund/1/clerk","task_id":"a37923862792964c845dcf6748130813","context_id":"8ae2a80bf0ea6eef4fe4bf89b7889d53"}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 8, 'paused', '{"at":1798618885.910794,"type":"paused","path":"refund/1/clerk","question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0},"may_settle_itself":false},"undelivered":null}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 1, 'started', '{"at":1798618885.92038,"type":"started","request":{"text":"hello","data":null,"files":[]},"to":"porter","thread":"account","flows":{},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":4,"shared":{"name":"Zoë","id":9223372036854775809}}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 6, 'sending', '{"at":1798618885.936939,"type":"sending","path":"porter","exchange":0,"message_id":"fba635f523d5a4447000f8e62da700fc","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 2, 'decided', '{"at":1798618885.966201,"type":"decided","path":"","what":"shared before","value":{"name":"Zoë","id":9223372036854775809,"greetings":1}}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 3, 'decided', '{"at":1798618885.966781,"type":"decided","path":"charge/0/porter","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 4, 'calling', '{"at":1798618885.96686,"type":"calling","path":"charge/0/porter","agent":"porter","text":"charge","digest":"8917756c63801e17bf9ce8e3505fa249","shared":true,"context":{"id":"2965eb4232b9134bb701447310c540f8","replica":"local"},"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 5, 'sending', '{"at":1798618885.967048,"type":"sending","path":"charge/0/porter","exchange":0,"message_id":"74f22cc6d31d9235e2616d62b3c0a451","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 1, 'started', '{"at":1798618885.988986,"type":"started","request":{"text":"choose","data":null,"files":[]},"to":"choose","thread":"account","flows":{"choose":{"save":"plan","sequence":[{"call":"porter"},{"question":"Which plan, {{ shared.name }}?","choices":["basic","pro"]}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":4,"shared":{}}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 1, 'started', '{"at":1798618886.004779,"type":"started","request":{"text":"both","data":null,"files":[]},"to":"@plan","thread":"t_uqxofqfl2dha","flows":{"@plan":{"steps":[{"agent":"porter","instruction":"","stage":1},{"agent":"till","instruction":"","stage":1}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":4,"shared":{}}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 1, 'started', '{"at":1798618886.033237,"type":"started","request":{"text":"fit","data":null,"files":[]},"to":"fit","thread":"t_wflxlsjl35xi","flows":{"fit":{"sequence":[{"worktree":{},"call":"fitter"},{"approve":"Keep it?"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":4,"shared":{}}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 4, 'decided', '{"at":1798618886.178534,"type":"decided","path":"fit/0","what":"worktree made","value":""}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 5, 'decided', '{"at":1798618886.178757,"type":"decided","path":"fit/0/fitter","what":"files before","value":"06b332250f5874958d7852ebc619bd2244393f37"}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 6, 'calling', '{"at":1798618886.178831,"type":"calling","path":"fit/0/fitter","agent":"fitter","text":"fit","digest":"16eb8c38b0bf61d93636dd69f38233fc","shared":false,"context":null,"approvals":[],"has_request":true,"worktree":"fit/0"}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 1, 'started', '{"at":1798618885.877811,"type":"started","request":{"text":"refund","data":null,"files":[]},"to":"refund","thread":"chat","flows":{"refund":{"sequence":[{"approve":"Go?"},{"call":"clerk"},{"call":"till"}]}},"workspace":"/srv/shop","user":"","budget":null,"daily":null,"callers_budget":null,"message_id":null,"hops":0,"retry_of":null,"trace":{},"approvers":[],"flow_rules":4,"shared":{}}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 3, 'parked', '{"at":1798618885.893188,"type":"parked","memory":{}}');
INSERT INTO moot.events VALUES ('r_lzs67mtacwsw', 9, 'asked', '{"at":1798618885.916277,"type":"asked","path":"refund/1/clerk","id":"q_54b3dc8467","kind":"question","agent":"clerk","text":"Which order?","digest":"","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":[]}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 7, 'accepted', '{"at":1798618885.949565,"type":"accepted","path":"porter","task_id":"802516ea5a7724f3f9696f12c394ab78","context_id":"2965eb4232b9134bb701447310c540f8"}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 8, 'finished', '{"at":1798618885.953885,"type":"finished","path":"porter","agent":"porter","digest":"1b94b84dbd3a4f4aafac559ee9e82cd7","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"failure":null,"context_id":"2965eb4232b9134bb701447310c540f8","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 9, 'decided', '{"at":1798618885.953998,"type":"decided","path":"@1","what":"saved","value":{"greetings":1}}');
INSERT INTO moot.events VALUES ('r_lndq7u2ioby3', 10, 'ended', '{"at":1798618885.954124,"type":"ended","status":"completed","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"failure":null,"gaps":[],"memory":{"porter":"Hello Zoë"},"thread":{"contexts":{"porter":{"id":"2965eb4232b9134bb701447310c540f8","replica":"local"}},"notes":{},"shared":{"name":"Zoë","id":9223372036854775809,"greetings":1}},"roles":{"porter":"author"}}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 6, 'accepted', '{"at":1798618885.974327,"type":"accepted","path":"charge/0/porter","task_id":"3f03e2a66dcdce06923aa462d68f25f9","context_id":"2965eb4232b9134bb701447310c540f8"}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 7, 'finished', '{"at":1798618885.975848,"type":"finished","path":"charge/0/porter","agent":"porter","digest":"8917756c63801e17bf9ce8e3505fa249","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":2},"artifacts":[],"gaps":[]},"failure":null,"context_id":"2965eb4232b9134bb701447310c540f8","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 8, 'decided', '{"at":1798618885.975928,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 9, 'decided', '{"at":1798618885.975967,"type":"decided","path":"@0","what":"saved","value":{"greetings":2}}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 10, 'decided', '{"at":1798618885.976075,"type":"decided","path":"","what":"shared is state","value":true}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 11, 'decided', '{"at":1798618885.976317,"type":"decided","path":"charge/1/till","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 12, 'calling', '{"at":1798618885.976378,"type":"calling","path":"charge/1/till","agent":"till","text":"9223372036854775809","digest":"e0233242444b55457848aa27cf89e302","shared":true,"context":null,"approvals":[],"has_request":false,"worktree":null}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 13, 'sending', '{"at":1798618885.97653,"type":"sending","path":"charge/1/till","exchange":0,"message_id":"160357888784b3a039b7723ea6835a35","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 14, 'accepted', '{"at":1798618885.984453,"type":"accepted","path":"charge/1/till","task_id":"80fcf54a15e5a452d303e9ae949fb822","context_id":"607de5776bc1a6e074493ac828ff4e93"}');
INSERT INTO moot.events VALUES ('r_wtiyhovihc3y', 15, 'finished', '{"at":1798618885.986336,"type":"finished","path":"charge/1/till","agent":"till","digest":"e0233242444b55457848aa27cf89e302","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"607de5776bc1a6e074493ac828ff4e93","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 2, 'decided', '{"at":1798618885.992824,"type":"decided","path":"","what":"shared before","value":{"name":"Zoë","id":9223372036854775809,"greetings":2}}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 3, 'decided', '{"at":1798618885.992991,"type":"decided","path":"choose/0/porter","what":"reads","value":"all"}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 4, 'calling', '{"at":1798618885.993054,"type":"calling","path":"choose/0/porter","agent":"porter","text":"choose","digest":"6b7f0be278054305c4b31e5f276e053e","shared":true,"context":{"id":"2965eb4232b9134bb701447310c540f8","replica":"local"},"approvals":[],"has_request":true,"worktree":null}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 5, 'sending', '{"at":1798618885.99326,"type":"sending","path":"choose/0/porter","exchange":0,"message_id":"229b26a1bbed6ef8ff185be97fedc20c","replica":"local","drops_duplicates":true,"leased":false}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 6, 'accepted', '{"at":1798618885.999854,"type":"accepted","path":"choose/0/porter","task_id":"657ba38cd71416304d1d57081956945c","context_id":"2965eb4232b9134bb701447310c540f8"}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 7, 'finished', '{"at":1798618886.00138,"type":"finished","path":"choose/0/porter","agent":"porter","digest":"6b7f0be278054305c4b31e5f276e053e","reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":3},"artifacts":[],"gaps":[]},"failure":null,"context_id":"2965eb4232b9134bb701447310c540f8","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 8, 'decided', '{"at":1798618886.001455,"type":"decided","path":"","what":"most shared bytes","value":1000000}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 9, 'decided', '{"at":1798618886.001492,"type":"decided","path":"@0","what":"saved","value":{"greetings":3}}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 10, 'decided', '{"at":1798618886.001604,"type":"decided","path":"","what":"shared is state","value":true}');
INSERT INTO moot.events VALUES ('r_xsbfpxjvpfg6', 11, 'asked', '{"at":1798618886.001744,"type":"asked","path":"choose/1","id":"q_aa6c1f7459","kind":"question","agent":null,"text":"Which plan, Zoë?","digest":"0ccda19f9503a2cf99d8300bf6304312","by":[],"notify":null,"protects_machine":false,"may_settle_itself":false,"choices":["basic","pro"]}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 6, 'accepted', '{"at":1798618886.021752,"type":"accepted","path":"@plan/0/0/porter","task_id":"c98f6ab5cc1d9ea3ec2bb3ee846b1834","context_id":"00902c3af21db3fae8aad8e3cc3e32f4"}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 7, 'accepted', '{"at":1798618886.022466,"type":"accepted","path":"@plan/0/1/till","task_id":"51c4fb79e6ff9126744cc5c3dcc0a070","context_id":"598394c0d3fdcab29ebb9d2c0c59dbb1"}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 8, 'finished', '{"at":1798618886.024168,"type":"finished","path":"@plan/0/0/porter","agent":"porter","digest":"03319945910a4eb9bd6b7ebff4151199","reply":{"text":"Hello you","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"failure":null,"context_id":"00902c3af21db3fae8aad8e3cc3e32f4","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_bjiekty7nnet', 10, 'finished', '{"at":1798618886.025586,"type":"finished","path":"@plan/0/1/till","agent":"till","digest":"2adfe807b26f218797d1770208dc456d","reply":null,"failure":{"code":"agent_failed","message":"till: The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"context_id":"598394c0d3fdcab29ebb9d2c0c59dbb1","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 9, 'decided', '{"at":1798618886.224699,"type":"decided","path":"","what":"diff 06b332250f5874958d7852ebc619bd2244393f37 00e1958a74ec7dfda0b5fecb4eafab4e08d26627","value":{"files":[{"name":"a.txt","lines":[1,1]}],"prefix":"","patch":{"base64":"ZGlmZiAtLWdpdCBhL2EudHh0IGIvYS50eHQKaW5kZXggNTYyNmFiZjBmNzJlNThkN2ExNTMzNjhiYTU3ZGI0YzY3M2MwZTE3MS4uNzZmZmU2ZDQzYjM1OGYyZjM0YTY0ZTYyMDU3OGU1YTJlOGZiMmYxYyAxMDA2NDQKLS0tIGEvYS50eHQKKysrIGIvYS50eHQKQEAgLTEgKzEgQEAKLW9uZQorZml0dGVkCg==","file":null}}}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 10, 'decided', '{"at":1798618886.2248,"type":"decided","path":"fit/0","what":"worktree files","value":{"tree":"00e1958a74ec7dfda0b5fecb4eafab4e08d26627","at":1798618886.224796,"is_restoring":false}}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 11, 'decided', '{"at":1798618886.224828,"type":"decided","path":"fit/0/fitter","what":"files after","value":{"tree":"00e1958a74ec7dfda0b5fecb4eafab4e08d26627","at":1798618886.224796,"is_restoring":false}}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 12, 'finished', '{"at":1798618886.224866,"type":"finished","path":"fit/0/fitter","agent":"fitter","digest":"16eb8c38b0bf61d93636dd69f38233fc","reply":{"text":"Fitted.","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"failure":null,"context_id":"9e37ca355d86c19990f45fec8549589f","cancel":false,"instead":null,"has_request":false,"used":null}');
INSERT INTO moot.events VALUES ('r_lxzeh4ekdwza', 15, 'parked', '{"at":1798618886.255313,"type":"parked","memory":{"fitter":"Fitted.\n\nchanges.patch of step fit/0: 1 file, +1 -1\n- a.txt (+1 -1)"}}');
INSERT INTO moot.format VALUES (1);
INSERT INTO moot.paces VALUES ('null', 59999, '2026-12-30 08:21:26.033813+00');
INSERT INTO moot.questions VALUES ('r_lzs67mtacwsw', 'q_3cf31ddbf2', '', 0);
INSERT INTO moot.questions VALUES ('r_lzs67mtacwsw', 'q_54b3dc8467', '', 1);
INSERT INTO moot.questions VALUES ('r_xsbfpxjvpfg6', 'q_aa6c1f7459', '', 1);
INSERT INTO moot.questions VALUES ('r_lxzeh4ekdwza', 'q_b0520f9bfd', '', 1);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (7, 'r_xsbfpxjvpfg6', '', 'account', 'input_required', 1798618886.003476, NULL, NULL, 0, 'choose r_xsbfpxjvpfg6', 12, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (5, 'r_lndq7u2ioby3', '', 'account', 'completed', 1798618885.954124, NULL, NULL, 1, 'hello r_lndq7u2ioby3', 10, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (2, 'r_nff7ixllrplw', '', 'chat', 'completed', 1798618885.707806, NULL, NULL, 1, 'zoë r_nff7ixllrplw', 7, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (8, 'r_bjiekty7nnet', '', 't_uqxofqfl2dha', 'completed', 1798618886.03175, NULL, NULL, 1, 'both r_bjiekty7nnet', 12, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (3, 'r_icwxbkrdnrvh', '', 't_3a6di7ptgyap', 'failed', 1798618885.875583, NULL, NULL, 1, 'bill r_icwxbkrdnrvh', 11, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (6, 'r_wtiyhovihc3y', '', 'account', 'failed', 1798618885.987681, NULL, NULL, 1, 'charge r_wtiyhovihc3y', 16, 0);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (4, 'r_lzs67mtacwsw', '', 'chat', 'input_required', 1798618885.918253, NULL, NULL, 0, 'refund r_lzs67mtacwsw', 10, 1);
INSERT INTO moot.runs OVERRIDING SYSTEM VALUE VALUES (9, 'r_lxzeh4ekdwza', '', 't_wflxlsjl35xi', 'input_required', 1798618886.255313, NULL, NULL, 0, 'fit r_lxzeh4ekdwza', 15, 0);
INSERT INTO moot.secret VALUES ('none');
INSERT INTO moot_tasks.contexts VALUES ('0eccd57134e14064f2ed67d8f8de12b7', '', 'clerk', 1798618885.721014, '{"visits": 1}');
INSERT INTO moot_tasks.contexts VALUES ('8ae2a80bf0ea6eef4fe4bf89b7889d53', '', 'clerk', 1798618885.908394, '{"visits": 2}');
INSERT INTO moot_tasks.format VALUES (1);
INSERT INTO moot_tasks.messages VALUES ('8ee67bce6f7d03ae190d8f1d764892b2', '', 'clerk', '5e893f57dd811a5ebbe650bfc9418bc7');
INSERT INTO moot_tasks.messages VALUES ('eca43d1c150327ef8bbf5d693adf5290', '', 'clerk', '6a1c88a600b0d0e0d1235ac1e41cd7d8');
INSERT INTO moot_tasks.messages VALUES ('5048e52f0aa5cf2a2820787263d37213', '', 'till', '63e081ebd38e5f81004f51f3bdc8e45e');
INSERT INTO moot_tasks.messages VALUES ('43ed86806700f797f5a98cbfb96aaacb', '', 'clerk', 'a37923862792964c845dcf6748130813');
INSERT INTO moot_tasks.messages VALUES ('fba635f523d5a4447000f8e62da700fc', '', 'porter', '802516ea5a7724f3f9696f12c394ab78');
INSERT INTO moot_tasks.messages VALUES ('74f22cc6d31d9235e2616d62b3c0a451', '', 'porter', '3f03e2a66dcdce06923aa462d68f25f9');
INSERT INTO moot_tasks.messages VALUES ('160357888784b3a039b7723ea6835a35', '', 'till', '80fcf54a15e5a452d303e9ae949fb822');
INSERT INTO moot_tasks.messages VALUES ('229b26a1bbed6ef8ff185be97fedc20c', '', 'porter', '657ba38cd71416304d1d57081956945c');
INSERT INTO moot_tasks.messages VALUES ('f5eef2fd97edf9d0d548a7f0d6d76f49', '', 'porter', 'c98f6ab5cc1d9ea3ec2bb3ee846b1834');
INSERT INTO moot_tasks.messages VALUES ('0c8676151549eb600e28a685d198c8ea', '', 'till', '51c4fb79e6ff9126744cc5c3dcc0a070');
INSERT INTO moot_tasks.messages VALUES ('1b774efd68ce356842d27b47cad51962', '', 'fitter', 'b0123cbb83c831616473790b77e271e6');
INSERT INTO moot_tasks.tasks VALUES ('5e893f57dd811a5ebbe650bfc9418bc7', 'clerk', '', '8ae2a80bf0ea6eef4fe4bf89b7889d53', 'completed', 1798618885.703127, NULL, 1, '39b9cb9defa40684', '{"request":"Zoë","answer":"Zoë after 0, visit 1"}', '{"id":"5e893f57dd811a5ebbe650bfc9418bc7","context_id":"8ae2a80bf0ea6eef4fe4bf89b7889d53","state":"completed","updated":1798618885.703127,"messages":[{"id":"8ee67bce6f7d03ae190d8f1d764892b2","text":"Zoë","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_nff7ixllrplw","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600}}}],"reply":{"text":"Zoë after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('6a1c88a600b0d0e0d1235ac1e41cd7d8', 'clerk', '', '0eccd57134e14064f2ed67d8f8de12b7', 'completed', 1798618885.721014, NULL, 1, '2235095ddc21a2c4', '{"request":"bill","answer":"bill after 0, visit 1"}', '{"id":"6a1c88a600b0d0e0d1235ac1e41cd7d8","context_id":"0eccd57134e14064f2ed67d8f8de12b7","state":"completed","updated":1798618885.721014,"messages":[{"id":"eca43d1c150327ef8bbf5d693adf5290","text":"bill","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_icwxbkrdnrvh","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600}}}],"reply":{"text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"usage":{"tokens":10,"cost":0.5},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":10,"cost":0.5},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('63e081ebd38e5f81004f51f3bdc8e45e', 'till', '', '77294bfea886a4e02b82f819fc6a8d27', 'failed', 1798618885.870028, NULL, 1, '5aaf79bcf0cc8475', NULL, '{"id":"63e081ebd38e5f81004f51f3bdc8e45e","context_id":"77294bfea886a4e02b82f819fc6a8d27","state":"failed","updated":1798618885.870028,"messages":[{"id":"5048e52f0aa5cf2a2820787263d37213","text":"bill after 0, visit 1","data":{"total":3},"files":[{"name":"receipt.txt","media_type":"text/plain","uri":"data:text/plain;base64,cGFpZA=="}],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_icwxbkrdnrvh","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600}}}],"reply":null,"question":null,"failure":{"code":"agent_failed","message":"The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('a37923862792964c845dcf6748130813', 'clerk', '', '8ae2a80bf0ea6eef4fe4bf89b7889d53', 'waiting', 1798618885.908394, NULL, 1, '94a67db4996af395', NULL, '{"id":"a37923862792964c845dcf6748130813","context_id":"8ae2a80bf0ea6eef4fe4bf89b7889d53","state":"waiting","updated":1798618885.908394,"messages":[{"id":"43ed86806700f797f5a98cbfb96aaacb","text":"refund","data":null,"files":[],"context_id":"8ae2a80bf0ea6eef4fe4bf89b7889d53","task_id":null,"metadata":{"moot":{"run":"r_lzs67mtacwsw","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600}}}],"reply":null,"question":{"text":"Which order?","kind":"question","data":null,"id":null,"usage":{"tokens":0,"cost":0.0},"may_settle_itself":false},"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('802516ea5a7724f3f9696f12c394ab78', 'porter', '', '2965eb4232b9134bb701447310c540f8', 'completed', 1798618885.950274, NULL, 1, '4e157196dadd18b0', '{"request":"hello","answer":"Hello Zoë"}', '{"id":"802516ea5a7724f3f9696f12c394ab78","context_id":"2965eb4232b9134bb701447310c540f8","state":"completed","updated":1798618885.950274,"messages":[{"id":"fba635f523d5a4447000f8e62da700fc","text":"hello","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_lndq7u2ioby3","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600,"shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809}"}}}],"reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('3f03e2a66dcdce06923aa462d68f25f9', 'porter', '', '2965eb4232b9134bb701447310c540f8', 'completed', 1798618885.9736, NULL, 1, '4cccb28f1924abe5', '{"request":"charge","answer":"Hello Zoë"}', '{"id":"3f03e2a66dcdce06923aa462d68f25f9","context_id":"2965eb4232b9134bb701447310c540f8","state":"completed","updated":1798618885.9736,"messages":[{"id":"74f22cc6d31d9235e2616d62b3c0a451","text":"charge","data":null,"files":[],"context_id":"2965eb4232b9134bb701447310c540f8","task_id":null,"metadata":{"moot":{"run":"r_wtiyhovihc3y","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600,"shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809,\"greetings\":1}"}}}],"reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":2},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('80fcf54a15e5a452d303e9ae949fb822', 'till', '', '607de5776bc1a6e074493ac828ff4e93', 'failed', 1798618885.984056, NULL, 1, 'a24d2aae8a614c23', NULL, '{"id":"80fcf54a15e5a452d303e9ae949fb822","context_id":"607de5776bc1a6e074493ac828ff4e93","state":"failed","updated":1798618885.984056,"messages":[{"id":"160357888784b3a039b7723ea6835a35","text":"9223372036854775809","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_wtiyhovihc3y","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600,"shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809,\"greetings\":2}"}}}],"reply":null,"question":null,"failure":{"code":"agent_failed","message":"The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('657ba38cd71416304d1d57081956945c', 'porter', '', '2965eb4232b9134bb701447310c540f8', 'completed', 1798618885.999162, NULL, 1, '198cb30e25fa3546', '{"request":"choose","answer":"Hello Zoë"}', '{"id":"657ba38cd71416304d1d57081956945c","context_id":"2965eb4232b9134bb701447310c540f8","state":"completed","updated":1798618885.999162,"messages":[{"id":"229b26a1bbed6ef8ff185be97fedc20c","text":"choose","data":null,"files":[],"context_id":"2965eb4232b9134bb701447310c540f8","task_id":null,"metadata":{"moot":{"run":"r_xsbfpxjvpfg6","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600,"shared":"{\"name\":\"Zoë\",\"id\":9223372036854775809,\"greetings\":2}"}}}],"reply":{"text":"Hello Zoë","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":3},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('c98f6ab5cc1d9ea3ec2bb3ee846b1834', 'porter', '', '00902c3af21db3fae8aad8e3cc3e32f4', 'completed', 1798618886.020398, NULL, 1, 'd28b729bfec3791f', '{"request":"both","answer":"Hello you"}', '{"id":"c98f6ab5cc1d9ea3ec2bb3ee846b1834","context_id":"00902c3af21db3fae8aad8e3cc3e32f4","state":"completed","updated":1798618886.020398,"messages":[{"id":"f5eef2fd97edf9d0d548a7f0d6d76f49","text":"both","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_bjiekty7nnet","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600}}}],"reply":{"text":"Hello you","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{"greetings":1},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('51c4fb79e6ff9126744cc5c3dcc0a070', 'till', '', '598394c0d3fdcab29ebb9d2c0c59dbb1', 'failed', 1798618886.022717, NULL, 1, '43644a6624f9ef34', NULL, '{"id":"51c4fb79e6ff9126744cc5c3dcc0a070","context_id":"598394c0d3fdcab29ebb9d2c0c59dbb1","state":"failed","updated":1798618886.022717,"messages":[{"id":"0c8676151549eb600e28a685d198c8ea","text":"both","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_bjiekty7nnet","turn":0,"hops":1,"workspace":"/srv/shop","seconds":600}}}],"reply":null,"question":null,"failure":{"code":"agent_failed","message":"The till is shut.","work":"ended","retry_after":null,"usage":{"tokens":0,"cost":0.0}},"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
INSERT INTO moot_tasks.tasks VALUES ('b0123cbb83c831616473790b77e271e6', 'fitter', '', '9e37ca355d86c19990f45fec8549589f', 'completed', 1798618886.201796, NULL, 1, 'd2d23eee8673b796', '{"request":"fit","answer":"Fitted."}', '{"id":"b0123cbb83c831616473790b77e271e6","context_id":"9e37ca355d86c19990f45fec8549589f","state":"completed","updated":1798618886.201796,"messages":[{"id":"1b774efd68ce356842d27b47cad51962","text":"fit","data":null,"files":[],"context_id":null,"task_id":null,"metadata":{"moot":{"run":"r_lxzeh4ekdwza","worktree":{"original":"/srv/shop","copy":"/srv/shop/teams/e0fec0b6e5b10ddb/worktrees/r_lxzeh4ekdwza/work/69baf172251b/files/tmpw48jjai3"},"turn":0,"hops":1,"workspace":"/srv/shop/teams/e0fec0b6e5b10ddb/worktrees/r_lxzeh4ekdwza/work/69baf172251b/files/tmpw48jjai3","seconds":600}}}],"reply":{"text":"Fitted.","data":null,"files":[],"usage":{"tokens":0,"cost":0.0},"save":{},"artifacts":[],"gaps":[]},"question":null,"failure":null,"usage":{"tokens":0,"cost":0.0},"gaps":[],"asked":[],"stopped":true}');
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
