-- Large events are stored as pieces, which belong to one user's thread.

CREATE TABLE pieces (
    thread text, "user" text, key text COLLATE "C", body text NOT NULL, PRIMARY KEY (thread, "user", key));
-- A long reply's pieces wait here, out of the reach of `delete_unused_pieces`, for the change that names them.
CREATE TABLE staged_pieces (
    run text COLLATE "C" REFERENCES runs ON DELETE CASCADE, name text, key text COLLATE "C", body text NOT NULL,
    PRIMARY KEY (run, name, key));
CREATE TABLE pieces_in_use AS SELECT false AS yes;

-- An owner's name ends in its format, unless it predates pieces. They come into use once no such owner has a lease,
-- and after that none is given one. The lock on the row puts the two in order.
CREATE FUNCTION begin_pieces() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM pieces_in_use FOR UPDATE;
    UPDATE pieces_in_use SET yes = true WHERE NOT yes AND NOT EXISTS (SELECT FROM owners WHERE id NOT LIKE '%-%');
    RETURN (SELECT yes FROM pieces_in_use);
END $$;

CREATE FUNCTION refuse_older() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF (SELECT yes FROM pieces_in_use FOR SHARE) THEN
        RAISE 'a newer Moot has changed its format, so replace this coordinator with that one';
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER older_joins BEFORE INSERT ON owners FOR EACH ROW WHEN (NEW.id NOT LIKE '%-%')
    EXECUTE FUNCTION refuse_older();

-- A standby that took over may lack some that its primary had acknowledged.
CREATE FUNCTION keep_staged(of_run text, staged jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT count(*) FROM staged_pieces WHERE run = of_run AND name = staged->>'name') != (staged->'count')::int THEN
        RAISE 'it has lost part of a long reply';
    END IF;
    INSERT INTO pieces SELECT thread, "user", key, body FROM runs JOIN staged_pieces ON run = id
        WHERE id = of_run AND name = staged->>'name' ON CONFLICT DO NOTHING;
END $$;

ALTER FUNCTION apply RENAME TO apply_without_pieces;
CREATE FUNCTION apply(writer text, op jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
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

-- The lock is the one that `commit` takes on a thread. It waits for whoever has found a piece already there, and has
-- yet to commit the event that uses it.
CREATE FUNCTION delete_unused_pieces(of_thread text, of_user text) RETURNS void LANGUAGE plpgsql AS $$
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
