-- The results are the same, so the trigram indexes stay valid. A regular expression pays for each match, and most
-- matches were spaces.
CREATE OR REPLACE FUNCTION forgetdb.letters(text, text, text, text[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    whole text := $1 || ' ' || $2 || ' ' || $3 || ' ' || array_to_string($4, ' ');
BEGIN
    IF octet_length(whole) = length(whole) THEN
        RETURN regexp_replace(replace(lower(whole COLLATE "C"), ' ', ''), '[^a-z0-9]+', '', 'g');
    END IF;
    RETURN forgetdb.squash(whole);
END
$$;
