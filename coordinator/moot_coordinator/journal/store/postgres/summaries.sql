-- Older coordinators store no summaries, and know nothing of them when they prune.
CREATE TABLE summaries (
    seq bigint PRIMARY KEY REFERENCES runs (seq) ON DELETE CASCADE, label text NOT NULL, body text NOT NULL);

ALTER FUNCTION stop_run RENAME TO put_stop;
CREATE FUNCTION stop_run(run runs, op jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE result jsonb := put_stop(run, op);
BEGIN
    IF result ? 'last' AND op ? 'summary' THEN
        INSERT INTO summaries VALUES (run.seq, op->>'label', op->>'summary')
            ON CONFLICT (seq) DO UPDATE SET label = excluded.label, body = excluded.body;
    END IF;
    RETURN result;
END $$;
