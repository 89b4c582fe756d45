-- Admission with no lock that runs share. Each gate's counts are split into stripes: a transaction writes to a stripe
-- that no other has, and reads the sum. It misses only the runs that others have yet to commit.

-- `gate` is a user's name as JSON, or null for the team. `working` and `started` mean something only when summed.
-- The gate's token bucket is in the stripe with the latest `at`: it had `left` then, after `counted` runs in all.
CREATE TABLE tallies (
    gate text COLLATE "C", stripe integer, working bigint NOT NULL DEFAULT 0, started bigint NOT NULL DEFAULT 0,
    "left" float8, at timestamptz, counted bigint, PRIMARY KEY (gate, stripe)) WITH (fillfactor = 10);

-- This transaction's stripe. It is the first that is free, so there are only as many as have been needed at once.
CREATE FUNCTION own_stripe() RETURNS integer LANGUAGE plpgsql AS $$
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

-- It names the schema, since it also runs when somebody changes a run by hand.
CREATE FUNCTION count_working() RETURNS trigger LANGUAGE plpgsql AS $$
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

-- Making these locks `runs` against writers, so the first counts below miss nothing.
CREATE TRIGGER working_added AFTER INSERT ON runs
    FOR EACH ROW WHEN (NEW.status = 'working') EXECUTE FUNCTION count_working();
CREATE TRIGGER working_changed AFTER UPDATE OF status ON runs
    FOR EACH ROW WHEN ((OLD.status = 'working') != (NEW.status = 'working')) EXECUTE FUNCTION count_working();
CREATE TRIGGER working_deleted AFTER DELETE ON runs
    FOR EACH ROW WHEN (OLD.status = 'working') EXECUTE FUNCTION count_working();

INSERT INTO tallies (gate, stripe, working)
    SELECT 'null', 0, count(*) FROM runs WHERE status = 'working'
    UNION ALL SELECT to_jsonb("user")::text, 0, count(*) FROM runs WHERE status = 'working' AND "user" != ''
        GROUP BY "user";
INSERT INTO tallies (gate, stripe, "left", at, counted) SELECT key, 0, "left", at, 0 FROM paces
    ON CONFLICT (gate, stripe) DO UPDATE SET "left" = excluded."left", at = excluded.at, counted = 0;

-- Null if every gate lets one more run through.
CREATE OR REPLACE FUNCTION pass(gates jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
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
