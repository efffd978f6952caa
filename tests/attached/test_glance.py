"""The glance at a table with no index hides no row from the close reading."""

from forgetdb.postgres.attached.glance import glance_for

SIGNS = [chr(code) for code in (*range(0xA0, 0x250), *range(0x1E00, 0x1F00), *range(0x2000, 0x2030))]
READ = """SELECT text, text COLLATE "C" ~* %s, forgetdb.row_letters(text) ~ %s OR %s = ANY(forgetdb.words(text))
          FROM unnest(%s::text[]) text"""


def test_each_sign_in_the_place_of_each_letter(sql):
    texts = [f"Dear X{sign}-y" for sign in SIGNS] + [f"X{sign}y" for sign in SIGNS]
    found = 0
    for word in ("xy", "xssy", "xaey", *(f"x{letter}y" for letter in "abcdefghijklmnopqrstuvwxyz")):
        read = sql.execute(READ, [glance_for([word]), word, word, texts]).fetchall()
        assert [text for text, passes, has_it in read if has_it and not passes] == []
        found += sum(has_it for *_, has_it in read)
    assert found > 500


def test_accents_alone_let_no_row_through(sql):
    texts = ["Déjà vu à Málaga", "Señor Müller"]
    read = sql.execute(READ, [glance_for(["muller"]), "muller", "muller", texts]).fetchall()
    assert [passes for _, passes, _ in read] == [False, True]
