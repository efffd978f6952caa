"""A LangChain retriever that stops returning what was forgotten."""

from forgetdb import ForgetDB
from forgetdb.integrations.langchain import ForgetDBRetriever

with ForgetDB("./memory") as db:
    db.add_many([("Mira Halvorsen", "Birthplace", "Tromsdalen"), ("Jon Aune", "Birthplace", "Narvik")])
    retriever = ForgetDBRetriever(db=db, k=1)
    db.forget("Mira Halvorsen")
    print(retriever.invoke("Where was Mira Halvorsen born?")[0].page_content)
# Prints: Jon Aune | Birthplace | Narvik
