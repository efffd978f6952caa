"""What the words in a table's or a column's name suggest. They settle only what keys and values leave open."""


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Tables
STAFF = _listed(
    """admin administrator agent clerk courier doctor driver employee instructor manager moderator nurse operator
    physician practitioner provider rep salesperson staff teacher technician therapist trainer vet"""
)
PEOPLE = STAFF | _listed(
    """applicant attendee author buyer candidate client contact customer donor guest lead learner member passenger
    patient people person player prospect resident student subscriber user visitor volunteer"""
)
FIRMS = _listed(
    """agency brand business carrier company firm manufacturer org organisation organization partner publisher shipper
    supplier tenant vendor"""
)
SHARED = FIRMS | _listed(
    """board campaign category channel class clinic community coupon course department forum group product project
    queue range repository room shop site store tag team template territory venue voucher warehouse workspace"""
)
MEMBERSHIPS = _listed("collaborator member membership participant")
PUBLIC = _listed("answer article blog comment discussion photo post question review story thread topic video")
WRITINGS = PUBLIC | _listed("chat conversation document draft file followup memory message note reply upload")
DELIVERIES = _listed("alert notice notification reminder")
FILES = _listed("attachment avatar blob file image media upload")
KIN = _listed("beneficiary dependant dependent emergency kin")
BOOKS = _listed(
    "bill booking charge donation invoice ledger order payment purchase receipt refund rental sale transaction"
)
NOT_BOOKS = _listed("alert basket cart compensation payroll payslip preference profile salary setting wish wishlist")

# Links
OWNING = _listed(
    """applicant author borrower buyer client commenter customer follower from holder member owner patient poster
    reporter requester requestor sender student submitter subject user voter writer"""
)
CREATING = _listed("actor added causer created creator posted submitted uploaded uploader whodunnit written")
RESPONSIBLE = STAFF | _listed("assigned assignee created creator owner")
RECEIVING = _listed("receiver recipient to")
SERVING = STAFF | _listed(
    """approved approver assigned assignee bcc blocked cancelled cc changed checked closed default deleted edited
    editor followed followee following handled handler invited inviter last mentioned mentor modified parent processed
    referred referrer reply report representative resolved reviewed reviewer sale seller sponsor supervisor support
    updated verified"""
)
ROLES = OWNING | CREATING | RECEIVING | SERVING | KIN | _listed("billing card guardian shipping spouse")
KEYS = _listed("fk guid id key no nr number pk ref uid uuid")

# Columns
OWN = _listed(
    """additional address alternate cell display e email fax first full given home last mail middle mobile name
    normalized number personal phone primary private secondary tel telephone work"""
)
CONTACTS = _listed("contact manager owner person rep representative")
MAILBOXES = _listed("email mail")
PHONES = _listed("cell celular fax mobil mobile movil phone tel telefon telefone telefono telefoon telephone")
HANDLES = _listed("handle login nick nickname screenname username")
DOCUMENTS = _listed("dni iban licence license mrn national nhs nif passport ssn")
SECRETS = _listed("passwd password pwd")
STREETS = _listed("address postal postcode street zip zipcode")
PROSE = _listed("bio body comment content description detail html message note remark resolution subject summary text")
MONEY = _listed("amount cent cost discount fee freight price subtotal tax total vat")
STATES = _listed("currency kind method plan priority role stage status type")
ACCOUNTING = MONEY | STATES | _listed("count qty quantity sku unit upc")
SENSITIVE = _listed("age birth birthday born card cvv dob gender ip lat latitude lng lon longitude sex") | STREETS
