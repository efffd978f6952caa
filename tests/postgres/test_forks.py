"""Workers that are forked from a process with an open store, as under gunicorn's --preload."""

import subprocess

import pytest

from tests.helpers import python

WORKERS = """
import asyncio, signal, warnings
warnings.simplefilter("error", ResourceWarning)
db = ForgetDB(sys.argv[1], model=sys.argv[2] or None)
tenants = {name: db.in_namespace(name) for name in "abc"}
served = AsyncForgetDB(sys.argv[1], namespace="a")
for name, tenant in tenants.items():
    tenant.add_many([("Ann Lee", "Employer", name), (f"Bo {name}", "Home Town", "Ely")])
    tenant.lookup("Ann Lee", "works for")
asyncio.run(served.lookup("Ann Lee", "Employer"))
db.add("Cy Oduya", "Home Town", "Leeds")
db.forget("Cy Oduya")

children = []
for name, tenant in tenants.items():
    if pid := os.fork():
        children.append(pid)
        continue
    signal.alarm(100)
    assert {tenant.lookup("Ann Lee", "Employer").object for _ in range(200)} == {name}
    assert tenant.search("who employs Ann Lee?")[0].object == name
    assert asyncio.run(served.lookup("Ann Lee", "Employer")).object == "a"
    assert tenant.forget(f"Bo {name}").status == "verified"
    asyncio.run(served.close())
    db.close()
    sys.exit(0)
print([os.waitpid(pid, 0)[1] for pid in children], [t.search("employer")[0].object for t in tenants.values()])
asyncio.run(served.close())
db.close()
"""


@pytest.mark.parametrize("model", ["", pytest.param("google/flan-t5-small", marks=pytest.mark.long)])
def test_each_worker_gets_its_own_answers_and_leaves_the_parent_whole(tmp_path, model):
    with python(WORKERS, tmp_path, model, stderr=subprocess.PIPE) as parent:
        printed, complaints = parent.communicate()
    assert (printed, complaints) == ("[0, 0, 0] ['a', 'b', 'c']\n", "")


def test_a_worker_does_not_keep_a_dead_parents_lock(own_db, tmp_path):
    code = """
def rows():
    yield "Ann Lee", "Employer", "Acme"
    if os.fork():
        os._exit(0)
    print(flush=True)
    sys.stdin.read()
    os._exit(0)
ForgetDB(sys.argv[1], namespace=sys.argv[2]).add_many(rows())
"""
    with python(code, tmp_path / "store", own_db.namespace) as parent:
        parent.stdout.readline()
        assert own_db.forget("Ann Lee").status == "not_found"
