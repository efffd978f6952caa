"""What a field's key says about the person in its value. A key that is not here decides nothing for sure."""

from functools import lru_cache
from typing import Literal

from forgetdb.frozen.format1 import caseless, unaccented
from forgetdb.text.wordings import words_of

KeyRole = Literal["other", "author", "addressee", "given", "family", "subject", "name", "identifier", ""]

# The first that fits a word of the key is taken, so "manager name" is another's and "first name" is a part.
_WORDS: dict[KeyRole, str] = {
    "other": """absent apologies chair chaired facilitator lead organiser organizer present presenter secretary
        agent approved approver assigned assignee attendee bcc cc checked coach copy doctor emergency father
        gp guarantor guardian interviewer kin landlord manager mentor mother nurse parent partner physician referee
        referral referred referrer referring rep reviewed reviewer signed sponsor spouse supervisor teacher therapist
        updated witness arzt hausarzt kopie notfall notfallkontakt vorgesetzter medecin urgence responsable emergencia
        medico responsavel emergenza noodcontact huisarts копия врач 緊急連絡先 紧急联系人""",
    "author": """actor
        author commenter from poster reporter sender speaker writer absender autor verfasser von auteur
        expediteur remitente remetente autore mittente afzender nadawca автор
        отправитель 差出人 送信者 发件人 作者 보낸""",
    "addressee": "recipient receiver empfanger destinataire destinatario ontvanger получатель 宛先 收件人 받는",
    "given": "first firstname given givenname forename vorname prenom voornaam fornamn fornavn imie etunimi имя 名",
    "family": """last lastname family familyname surname sn nachname familienname apellido cognome sobrenome apelido
        achternaam efternamn etternavn efternavn nazwisko sukunimi soyad soyadi фамилия 姓""",
    "subject": """applicant borrower candidate claimant client customer donor employee guest holder insured member
        passenger patient person pupil requester resident student subscriber tenant user volunteer kunde kundin
        mitarbeiter mitarbeiterin mitglied patientin cliente paciente empleado paziente pacjent klant клиент
        пациент 患者""",
    "name": """name fullname displayname realname fn cn naam namn navn nimi nom nombre nome jmeno isim фио
        氏名 名前 姓名 이름 성명 الاسم שם""",
    "identifier": "email mail courriel correo handle login nick nickname phone mobile tel telephone uid username",
}
# Elsewhere these are ordinary words: "date to", "fecha de alta".
_WHOLE_KEYS: dict[KeyRole, str] = {
    "author": "by de van fra fran da od kimden от lahettaja who",
    "addressee": "to an a para pour aan till til do kime кому",
}
_BY_WORD = {role: set(words_of(unaccented(words))) for role, words in _WORDS.items()}
_BY_KEY = {key: role for role, keys in _WHOLE_KEYS.items() for key in keys.split()}
_WRITING = {"created", "posted", "sent", "submitted", "written"}
_THINGS = {"company", "file", "host", "organisation", "organization", "product", "project", "team", "channel"}


@lru_cache(1024)
def role_of(key: str) -> KeyRole:
    words = [unaccented(caseless(word)) for word in words_of(key)]
    said = set(words)
    if len(words) == 1 and words[0] in _BY_KEY:
        return _BY_KEY[words[0]]
    if words[-1:] == ["by"] or "by" in words[-2:]:
        return "author" if said & _WRITING else "other"
    roles = [role for role, known in _BY_WORD.items() if said & known]
    if not roles or said & _THINGS or len(words) > 5:
        return ""
    if "from" in said and len(words) > 1 and not said & {"name", "user", "email"}:
        return ""
    if {"given", "family"} <= set(roles):
        return "name"
    # "First visit" and "last login" are no names.
    if roles[0] in ("given", "family") and said & {"first", "last", "family"} and len(words) > 1:
        return roles[0] if "name" in roles else ""
    return "identifier" if roles[0] == "subject" and ("identifier" in roles or "id" in said) else roles[0]
