-- A coordinator may keep a run that it adds: it owns the run at once, and the queue hears of it only if the
-- coordinator's lease ends first. A trigger sees to that, so it holds whichever release ends the lease.

ALTER TABLE runs ADD COLUMN keeper text;

ALTER FUNCTION apply RENAME TO apply_change;
CREATE FUNCTION apply(writer text, op jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE result jsonb := apply_change(writer, op);
BEGIN
    IF op ? 'keep' AND result->>'due' IS NOT NULL THEN
        UPDATE runs SET owner = writer, keeper = writer WHERE id = op->>'run';
        RETURN result - 'due' || '{"kept": true}';
    END IF;
    RETURN result;
END $$;

-- A few to a workflow, so that the other coordinators can share them.
CREATE FUNCTION enqueue_kept() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM enqueue(array_agg(id)) FROM (
        SELECT id, row_number() OVER (ORDER BY seq) / 20 AS share FROM runs
        WHERE owner = OLD.id AND due IS NOT NULL AND keeper = OLD.id) AS kept GROUP BY share;
    RETURN NULL;
END $$;
CREATE TRIGGER lease_ended AFTER DELETE ON owners FOR EACH ROW EXECUTE FUNCTION enqueue_kept();
