import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from tests.helpers import BYSTANDERS, MIRA, python, with_mira


def test_a_racing_write_is_erased_or_suppressed(db, open_db):
    with_mira(db)
    forgotten, writing = threading.Event(), threading.Barrier(4)

    def write(client, name):
        added = []
        numbers, late = count(), False
        while not late:
            number, late = next(numbers), forgotten.is_set()
            row = (name, f"Note {number}", str(threading.get_ident()))
            added += [row] * client.add_many([row], embed=False).added
            if number == 2:
                writing.wait()
        return added

    with ThreadPoolExecutor(3) as pool:
        writers = [
            pool.submit(write, *job)
            for job in ((db, "Mira Halvorsen"), (open_db(), "DJ Northlight"), (open_db(), "Mira Halvorsen"))
        ]
        writing.wait()
        try:
            receipt = db.forget("Mira Halvorsen", force=True)
        finally:
            forgotten.set()
    assert set(receipt.deleted) == {*MIRA, *(row for writer in writers for row in writer.result())}
    assert list(db.triplets()) == BYSTANDERS


def test_overlapping_forgets_keep_one_chain(db, open_db):
    names = [f"Person {word}" for word in ("Alder", "Birch", "Cedar", "Damson", "Elder", "Fig")]
    db.add_many((one, f"Opinion {number}", other) for one in names for number, other in enumerate(names))
    clients = [db, open_db()]
    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(lambda n: clients[n % 2].forget(names[n % 6], review="keep"), range(12)))
    assert sum(len(receipt.deleted) for receipt in receipts) == 36
    assert len(db.receipts()) == 12
    assert db.verify().problems == []


def test_lookups_go_on_during_a_forget_and_see_it_once_it_returns(open_db, store, namespace):
    code = """
db = ForgetDB(sys.argv[1], namespace=sys.argv[2])
for _ in sys.stdin: print(db.lookup("DJ Northlight", "Genre") is None, flush=True)"""
    with python(code, store, namespace) as other_process:

        def is_gone():
            print(file=other_process.stdin, flush=True)
            return other_process.stdout.readline().strip()

        class LooksUpMeanwhile:
            def answer(self, questions):
                seen.append((is_gone(), db.lookup("DJ Northlight", "Genre") is None))
                return [question.facts[0].object if question.facts else "" for question in questions]

        seen = []
        db = with_mira(open_db(model=LooksUpMeanwhile()))
        db.forget("Mira Halvorsen")
        assert seen[0] == ("False", False), "FULL is asked while the forget holds its lock"
        assert is_gone() == "True"
