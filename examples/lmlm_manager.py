"""The calls that upstream's LlamaForLMLM makes of the manager that it is given as `db_manager`."""

from forgetdb import ForgetDB
from forgetdb.integrations.lmlm import DatabaseManager

with ForgetDB("./memory") as db:
    db.add("Mira Halvorsen", "Birthplace", "Tromsdalen")
    manager = DatabaseManager(db)
    manager.init_topk_retriever(default_threshold=0.6)
    print(manager.retrieve_from_database("<|db_entity|> Mira Halvorsen<|db_relationship|> Place of Birth<|db_return|>"))
# Prints: Tromsdalen
