ALTER TABLE forgetdb.passages
    ADD COLUMN format text NOT NULL DEFAULT '',  -- of its document, if the writer named one
    ADD COLUMN runs_on boolean NOT NULL DEFAULT false;  -- the next passage was written with it, and not appended
