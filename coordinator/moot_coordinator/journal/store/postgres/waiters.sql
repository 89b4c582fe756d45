-- An agent's `limit`, shared among users by the rules in engine/concurrency_limit.py. A call waits here, which takes no
-- lock, until it is handed a ticket. Older coordinators take tickets directly, and the limit holds for both kinds.

-- Among users who hold as many tickets, the one whose first waiter has the earliest `turn` goes first.
CREATE TABLE waiters (
    seq bigint GENERATED ALWAYS AS IDENTITY, agent text NOT NULL, "user" text NOT NULL, run text COLLATE "C", path text,
    share bigint NOT NULL, overdue timestamptz NOT NULL, turn timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (run, path));
CREATE INDEX waiters_by_user ON waiters (agent, "user", seq);

-- The waiters who get the agent's `free` slots, in order. It reads no more than that many of each user's.
CREATE FUNCTION next_waiters(of_agent text, free bigint, spare bigint)
RETURNS TABLE (run text, path text) LANGUAGE plpgsql AS $$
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

-- Hands out the agent's free slots, unless somebody else is doing so, and gives the calls that may be under way.
-- It waits for no lock, so it cannot deadlock with `commit`.
CREATE FUNCTION hand_out(of_agent text, slots bigint, spare bigint) RETURNS SETOF tickets LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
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

CREATE OR REPLACE FUNCTION put(run_id text, known integer, given jsonb) RETURNS integer LANGUAGE plpgsql AS $$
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

ALTER FUNCTION apply RENAME TO apply_without_wait;
CREATE FUNCTION apply(writer text, op jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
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
