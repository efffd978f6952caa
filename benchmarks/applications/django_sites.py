"""Runs in the applications' own environment: `write` migrates and fills one through its models, `check` uses it.

`write` prints who made each row, and each person's distinctive values.
"""

import json
import sys
from decimal import Decimal

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.db.models.signals import post_save
from faker import Faker

CUSTOMERS, STAFF = 12, 3
made_by: dict[str, str] = {}
acting = [""]


def configure(site: str, address: dict[str, str]) -> None:
    options = {"HELPDESK_TEAMS_MODE_ENABLED": False}
    contributed = ("admin", "auth", "contenttypes", "sessions", "messages", "sites", "humanize")
    installed = [*(f"django.contrib.{name}" for name in contributed), "rest_framework", "helpdesk"]
    if site == "oscar":
        import oscar.defaults

        options = {name: value for name, value in vars(oscar.defaults).items() if name.isupper()}
        options["HAYSTACK_CONNECTIONS"] = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}
        installed = oscar.INSTALLED_APPS
    database = {"ENGINE": "django.db.backends.postgresql", "NAME": address.pop("dbname"), "OPTIONS": address}
    settings.configure(
        DATABASES={"default": database},
        INSTALLED_APPS=installed,
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
        EMAIL_BACKEND="django.core.mail.backends.dummy.EmailBackend",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.ScryptPasswordHasher"],
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        **{"SECRET_KEY": "benchmark", "SITE_ID": 1, "STATIC_URL": "/", "USE_TZ": True} | options,
    )
    django.setup()


def make(model: str, **fields):
    return apps.get_model(model).objects.create(**fields)


def person(fake: Faker, *, is_staff: bool = False) -> dict:
    first, last = fake.unique.first_name(), fake.unique.last_name()
    acting[0] = email = fake.unique.email()
    user = apps.get_model("auth.User").objects.create_user(
        fake.unique.user_name(), email, fake.password(), first_name=first, last_name=last, is_staff=is_staff
    )
    phone, secret = fake.unique.numerify("+44207946####"), fake.unique.sentence(9)
    return {"user": user, "email": email, "name": f"{first} {last}", "phone": phone, "secret": secret}


def oscar_site(fake: Faker) -> list[dict]:
    from oscar.apps.order.utils import OrderCreator
    from oscar.apps.partner.strategy import Default
    from oscar.apps.shipping.methods import Free
    from oscar.core.prices import Price

    country = make("address.Country", iso_3166_1_a2="GB", printable_name="United Kingdom", name="United Kingdom")
    kind, partner = make("catalogue.ProductClass", name="Books"), make("partner.Partner", name="Lantern Books Ltd")
    card, paid = make("payment.SourceType", name="Card"), make("order.PaymentEventType", name="Paid")
    products = [
        make("catalogue.Product", title=fake.catch_phrase(), description=fake.text(), product_class=kind)
        for _ in range(5)
    ]
    for number, product in enumerate(products):
        make(
            "partner.StockRecord", product=product, partner=partner, partner_sku=f"B{number}", price=9, num_in_stock=99
        )
    staff, people, reviews = [person(fake, is_staff=True) for _ in range(STAFF)], [], []
    for number in range(CUSTOMERS):
        people.append(each := person(fake))
        user, product, is_guest = each["user"], products[number % 5], number % 4 == 3
        each["street"] = fake.unique.street_address().replace("\n", " ")
        home = {"first_name": user.first_name, "last_name": user.last_name, "line1": each["street"], "country": country}
        home |= {"line4": fake.city(), "postcode": "N1 9GU"}
        make("address.UserAddress", user=user, phone_number=each["phone"], **home)
        basket = make("basket.Basket", owner=None if is_guest else user)
        basket.strategy = Default()
        basket.add_product(product)
        order = OrderCreator().place_order(
            basket,
            Price("GBP", Decimal(9), Decimal(9)),
            Free(),
            Price("GBP", Decimal(0), Decimal(0)),
            user=None if is_guest else user,
            shipping_address=make("order.ShippingAddress", phone_number=each["phone"], notes=each["secret"], **home),
            billing_address=make("order.BillingAddress", **home),
            guest_email=each["email"].upper() * is_guest,
        )
        source = make("payment.Source", order=order, source_type=card, amount_debited=9, label=each["name"])
        make("payment.Transaction", source=source, txn_type="Debit", amount=9)
        make("order.PaymentEvent", order=order, event_type=paid, amount=9)
        make("payment.Bankcard", user=user, name=each["name"], number="4111111111111111", expiry_date="2030-01-31")
        make(
            "communication.Email",
            user=user,
            email=each["email"],
            subject="Your order",
            body_text=f"Dear {each['name']}",
        )
        make("communication.Notification", recipient=user, sender=staff[0]["user"], subject="Sent", body=each["secret"])
        make("customer.ProductAlert", email=each["email"], product=product)
        make("analytics.UserSearch", user=user, query=each["secret"])
        make("wishlists.WishList", owner=user).add(product)
        make("admin.LogEntry", user=staff[0]["user"], object_id=user.pk, object_repr=each["email"], action_flag=2)
        for review in reviews[-1:]:
            make("reviews.Vote", review=review, user=user, delta=1)
        reviews.append(
            make("reviews.ProductReview", product=product, user=user, score=4, title="Good", body=each["secret"])
        )
        acting[0] = staff[number % STAFF]["email"]
        make(
            "order.OrderNote",
            order=order,
            user=staff[number % STAFF]["user"],
            message=f"Rang {each['name']}. The van is late.",
        )
    return people + staff


def helpdesk_site(fake: Faker) -> list[dict]:
    queue = make("helpdesk.Queue", title="Support", slug="support", email_address="support@desk.example")
    field = make("helpdesk.CustomField", name="phone", label="Phone", data_type="varchar")
    staff, people = [person(fake, is_staff=True) for _ in range(STAFF)], []
    for number in range(CUSTOMERS):
        people.append(each := person(fake))
        agent, email = staff[number % STAFF], each["email"]
        text = f"{each['secret']}\n\nRegards, {each['name']}"
        ticket = make(
            "helpdesk.Ticket",
            title="Cannot log in",
            queue=queue,
            submitter_email=email.title(),
            description=text,
            assigned_to=agent["user"],
        )
        make("helpdesk.TicketCustomFieldValue", ticket=ticket, field=field, value=each["phone"])
        make("helpdesk.FollowUp", ticket=ticket, title="E-mail received", comment=f"Ring me on {each['phone']}.")
        make("helpdesk.SavedSearch", user=each["user"], title="Mine", query=each["secret"])
        if number:
            make("helpdesk.TicketCC", ticket=people[number - 1]["ticket"], email=email)
        each["ticket"], acting[0] = ticket, agent["email"]
        reply = f"Hello {each['user'].first_name}, sorry about that. The password is reset."
        followup = make("helpdesk.FollowUp", ticket=ticket, user=agent["user"], title="Comment", comment=reply)
        make("helpdesk.TicketChange", followup=followup, field="Status", old_value="Open", new_value="Resolved")
    return people + staff


def write(site: str, seed: int) -> dict:
    def note(instance, created: bool, **_) -> None:
        if created:
            made_by[f"{instance._meta.db_table}:{instance.pk}"] = acting[0]

    call_command("migrate", verbosity=0)
    post_save.connect(note)
    Faker.seed(seed)
    people = {"oscar": oscar_site, "helpdesk": helpdesk_site}[site](Faker("en_GB"))
    values = {each["email"]: [value for value in each.values() if isinstance(value, str)] for each in people}
    return {"made_by": made_by, "values": values}


def check() -> dict:
    """Reads, shows and saves every object, and undoes the saving."""
    count, failed = 0, []
    with transaction.atomic():
        for instance in (each for model in apps.get_models() for each in model._default_manager.all()):
            try:
                with transaction.atomic():
                    str(instance)
                    instance.save()
                count += 1
            except Exception as error:
                failed.append(f"{instance._meta.db_table}: {error!r}")
        transaction.set_rollback(True)
    return {"saved": count, "failed": failed}


if __name__ == "__main__":
    step, site, address, seed = sys.argv[1:]
    configure(site, json.loads(address))
    print(json.dumps(write(site, int(seed)) if step == "write" else check()))
