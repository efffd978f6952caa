"""Audit with the model behind an OpenAI-compatible endpoint. Give it the URL and the model's name."""

import sys

from forgetdb import ChatReader, ForgetDB

with ForgetDB("./memory", model=ChatReader(sys.argv[1], sys.argv[2])) as db:
    db.add("Mira Halvorsen", "Diagnosis", "asthma")
    receipt = db.forget("Mira Halvorsen", check=False)
    print(receipt.status, receipt.audit.L)
# Prints: verified 0.0
