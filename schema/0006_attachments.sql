-- Which of the application's own tables a namespace covers, and how to read each.
CREATE TABLE forgetdb.attachments (
    namespace text NOT NULL,
    name      text NOT NULL,
    mapping   text NOT NULL,  -- JSON
    PRIMARY KEY (namespace, name)
);

-- The functions below stand in the index that an attached table may be given, and so run as whoever writes to it.
-- That role may have no right to this schema. A body in the standard's form is resolved now, and needs none.

CREATE FUNCTION forgetdb.as_text(anyelement) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT $1::text';

-- A text, and beside it the same without escapes: a backslash may be JSON's, or a path's.
CREATE FUNCTION forgetdb.unescaped(text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    plain text;
    code text;
BEGIN
    IF strpos($1, '\') = 0 AND strpos($1, '%') = 0 THEN
        RETURN $1;
    END IF;
    plain := regexp_replace(regexp_replace($1, '\\+', '\\', 'g'), '\\[nrtbf]|%[0-7][0-9A-Fa-f]', ' ', 'g');
    FOR code IN SELECT DISTINCT hit[1] FROM regexp_matches(
        plain, '\\u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]{4}|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}', 'g'
    ) hit LOOP
        plain := replace(plain, code, unistr(code));
    END LOOP;
    RETURN CASE WHEN plain = $1 THEN $1 ELSE $1 || ' ' || plain END;
END
$$;

CREATE FUNCTION forgetdb.row_letters(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000
RETURN forgetdb.squash(forgetdb.unescaped($1));

-- A text's words, squashed. Each word that the matcher sees in it is among them, though it may be in pieces.
-- squash() drops every sign, so a letter that no language needs here (U+01C0) stands between the words meanwhile.
CREATE FUNCTION forgetdb.words(text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_remove(CASE
    WHEN octet_length($1) = length($1)
    THEN string_to_array(translate(lower($1 COLLATE "C"),
        E'\t\n\x0b\f\r!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~', repeat(' ', 37)), ' ')
    ELSE string_to_array(replace(replace(replace(translate(forgetdb.squash(regexp_replace(regexp_replace(
        regexp_replace($1, '[\u2120-\u2122]', ' ', 'g'),
        '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff'
        '\uff66-\uff9f\U00020000-\U0003ffff]', ' \& ', 'g'),
        '[\u0001-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00a9\u00ab\u00ac\u00ae-\u00b1\u00b4\u00b6-\u00b8\u00bb\u00bf'
        '\u00d7\u00f7\u02bb\u02bc\u037e\u0387\u055a-\u055f\u0589\u058a\u05be\u05f3\u05f4\u060c\u061b\u061f\u066a-\u066d'
        '\u06d4\u0964\u0965\u1361-\u1368\u2000-\u200a\u2010-\u2029\u202f-\u205f\u20a0-\u20cf\u2190-\u245f\u2500-\u2bff'
        '\u2e00-\u3004\u3008-\u3020\u3030\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65'
        '\ufffc\ufffd\U0001f000-\U0001faff]+', U&'\01c0', 'g')),
        'øłđðħ', 'olddh'), 'æ', 'ae'), 'œ', 'oe'), 'þ', 'th'), U&'\01c0')
END, '');

-- The word "?" marks a row that only the client can read: one with HTML or URL escapes, or too long for a tsvector.
CREATE FUNCTION forgetdb.row_words(text) RETURNS tsvector LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 10000
RETURN CASE
    WHEN octet_length($1) > 200000
      OR (strpos($1, '&') > 0 AND $1 ~ '&(?!amp;|lt;|gt;|quot;|apos;|nbsp;)#?[0-9A-Za-z]{1,10};')
      OR (strpos($1, '%') > 0 AND $1 ~ '%[C-Fc-f][0-9A-Fa-f]%')
    THEN '?'::tsvector
    ELSE array_to_tsvector(forgetdb.words(forgetdb.unescaped($1))::varchar(40)[]::text[])
END;

GRANT EXECUTE ON FUNCTION forgetdb.as_text, forgetdb.unescaped, forgetdb.squash, forgetdb.words, forgetdb.row_letters,
    forgetdb.row_words TO PUBLIC;
