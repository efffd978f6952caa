-- A large namespace keeps its rows in segments: tables of its own, which inherit from the shared ones. They are made
-- as it grows, or by the first scrub. These are their triggers.

-- A segment's `version` is drawn for each tuple that is ever written to it, even by a write that is rolled back.
-- So a segment with as many rows as versions holds no dead bytes.
CREATE FUNCTION forgetdb.count_version() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
    NEW.version := nextval(pg_get_serial_sequence(TG_RELID::regclass::text, 'version'));
    RETURN NEW;
END
$$;

-- A foreign key does not see inherited rows.
CREATE FUNCTION forgetdb.drop_vector() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_ARGV[0] = 'key_vectors' THEN
        DELETE FROM forgetdb.key_vectors WHERE namespace = OLD.namespace AND id = OLD.id;
    ELSE
        DELETE FROM forgetdb.passage_vectors WHERE namespace = OLD.namespace AND id = OLD.id;
    END IF;
    RETURN NULL;
END
$$;
