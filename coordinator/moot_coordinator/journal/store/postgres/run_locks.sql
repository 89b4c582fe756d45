-- A request that reaches two coordinators has one run id, but each makes up its own thread. So `commit` locks the id
-- of a run that it adds, whichever release sends it. It is otherwise as in format_1.sql.

CREATE OR REPLACE FUNCTION commit(writer text, number bigint, ops jsonb) RETURNS jsonb LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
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
