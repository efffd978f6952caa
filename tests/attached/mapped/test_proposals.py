"""Whose rows the unedited proposal takes to be whose. Each test forgets, and compares the whole database."""

import pytest

NAMES = "Odile Marchetti,Bruno Haas,Ines Valdez,Pavel Novak,Greta Lund,Samir Khoury,Nora Quill,Ivan Petrov".split(",")
ODILE, BRUNO, INES = "p1@example.org", "p2@example.org", "p3@example.org"


def people(app, table="users", more=""):
    app(f"CREATE TABLE {table} (id serial PRIMARY KEY, name text NOT NULL, email text NOT NULL UNIQUE {more})")
    for number, name in enumerate(NAMES, 1):
        app(f"INSERT INTO {table} (name, email) VALUES (%s, %s)", name, f"p{number}@example.org")


def tables_of(rows):
    return {row.split()[0] for row in rows}


@pytest.fixture
def clinic(app):
    """Bruno is the doctor, in the same table as his patients."""
    people(app)
    app("""CREATE TABLE visits (id int PRIMARY KEY, patient_id int NOT NULL REFERENCES users,
                                doctor_id int NOT NULL REFERENCES users);
        CREATE TABLE notes (id int PRIMARY KEY, author_id int NOT NULL REFERENCES users,
                            visit_id int NOT NULL REFERENCES visits, body text);
        CREATE TABLE prescriptions (visit_id int NOT NULL REFERENCES visits, drug text,
                                    prescribed_by int NOT NULL REFERENCES users);
        INSERT INTO visits VALUES (1, 1, 2), (2, 3, 2);
        INSERT INTO notes VALUES (1, 2, 1, 'Has had fits since May.'), (2, 2, 2, 'The cough is better.');
        INSERT INTO prescriptions VALUES (1, 'lamotrigine', 2), (2, 'codeine', 2)""")
    app.mapped()
    return app


def test_what_a_doctor_writes_under_a_visit_is_the_patients(clinic):
    clinic.erase(ODILE)
    assert clinic.column("SELECT body FROM notes") == ["The cough is better."]
    assert clinic.column("SELECT drug FROM prescriptions") == ["codeine"]


def test_the_patients_records_outlive_their_doctor(clinic):
    gone, _ = clinic.erase(BRUNO)
    assert tables_of(gone) == {"users"}


def test_a_history_of_changes_is_of_its_subject_and_not_of_who_made_them(app):
    people(app)
    app("""CREATE TABLE versions (id int PRIMARY KEY, item_type text NOT NULL, item_id int NOT NULL, whodunnit text,
                                  object text);
        INSERT INTO versions VALUES (1, 'User', 1, '2', 'born 1984'), (2, 'User', 3, '2', 'born 1990')""")
    app.mapped()
    app.erase(BRUNO)
    assert app.column("SELECT id FROM versions ORDER BY id") == [1, 2]
    app.erase(ODILE)
    assert app.column("SELECT id FROM versions") == [2]


def test_a_key_that_has_one_name_throughout_is_a_link_in_any_language(app):
    people(app, "kunden")
    app("""ALTER TABLE kunden RENAME id TO kdnr;
        CREATE TABLE auftrag (aufnr int PRIMARY KEY, a_kdnr int, lieferort text);
        CREATE TABLE posten (aufnr int, ware text);
        INSERT INTO auftrag VALUES (1, 3, 'Bonn'), (2, 1, 'Jena');
        INSERT INTO posten VALUES (1, 'Leim'), (2, 'Garn')""")
    app.mapped()
    gone, _ = app.erase(ODILE)
    assert [row for row in gone if not row.startswith("kunden")] == ["auftrag (2,1,Jena)", "posten (2,Garn)"]


def test_a_firms_deals_and_notes_outlive_its_sales_rep(app):
    people(app)
    app("""CREATE TABLE companies (id int PRIMARY KEY, name text NOT NULL);
        CREATE TABLE contacts (id int PRIMARY KEY, name text, email text, owner_id int REFERENCES users);
        CREATE TABLE deals (id int PRIMARY KEY, company_id int REFERENCES companies,
                            owner_id int NOT NULL REFERENCES users, title text);
        CREATE TABLE notes (company_id int REFERENCES companies, author_id int NOT NULL REFERENCES users, body text);
        INSERT INTO companies VALUES (1, 'Alder Ltd');
        INSERT INTO contacts VALUES (1, 'Tom Ashby', 't@alder.example', 1), (2, 'Lena Vogt', 'l@alder.example', 1);
        INSERT INTO deals VALUES (1, 1, 1, 'Renewal');
        INSERT INTO notes VALUES (1, 1, 'They want a quote by May.')""")
    app.mapped()
    gone, _ = app.erase(ODILE)
    assert tables_of(gone) == {"users"}


def test_a_further_mailbox_leads_to_the_person_and_is_cut_from_text(app):
    people(app)
    app("""CREATE TABLE user_emails (id serial PRIMARY KEY, user_id int NOT NULL REFERENCES users, address text);
        CREATE TABLE notes (id int PRIMARY KEY, body text);
        INSERT INTO user_emails (user_id, address) VALUES (1, 'om@home.example'), (1, 'om@work.example'),
                                                          (2, 'bh@home.example');
        INSERT INTO notes VALUES (1, 'The van is back. Write to om@work.example about the debt.')""")
    app.mapped()
    app.erase("om@home.example")
    assert app.column("SELECT body FROM notes") == ["The van is back."]
    assert app.column("SELECT address FROM user_emails") == ["bh@home.example"]
    assert NAMES[0] not in app.dump("users")


def test_a_file_goes_with_the_only_row_that_it_is_attached_to(app):
    people(app)
    app("""CREATE TABLE blobs (id int PRIMARY KEY, filename text NOT NULL);
        CREATE TABLE attachments (record_type text NOT NULL, record_id int NOT NULL, blob_id int REFERENCES blobs);
        INSERT INTO blobs VALUES (1, 'passport.jpg'), (2, 'default.png');
        INSERT INTO attachments VALUES ('User', 1, 1), ('User', 1, 2), ('User', 2, 2)""")
    app.mapped()
    app.erase(ODILE)
    assert app.column("SELECT filename FROM blobs") == ["default.png"]


def test_an_id_from_another_service_is_followed_into_json(app):
    people(app, more=", billing_ref text")
    app("""UPDATE users SET billing_ref = 'cus_' || left(md5(email), 10);
        CREATE TABLE hooks (id int PRIMARY KEY, payload jsonb);
        INSERT INTO hooks
        SELECT id, jsonb_build_object('data', jsonb_build_object('customer', billing_ref)) FROM users""")
    app.mapped()
    app.erase(INES)
    assert app.column("SELECT id FROM hooks ORDER BY id") == [1, 2, 4, 5, 6, 7, 8]


def test_who_invites_others_to_a_team_is_not_staff_and_owns_their_comments(app):
    people(app, "profiles")
    app("""CREATE TABLE team_members (user_id int REFERENCES profiles, invited_by int REFERENCES profiles);
        CREATE TABLE recipes (id int PRIMARY KEY, user_id int NOT NULL REFERENCES profiles, title text);
        CREATE TABLE recipe_comments (recipe_id int REFERENCES recipes, user_id int NOT NULL REFERENCES profiles,
                                      body text);
        INSERT INTO team_members VALUES (2, 1), (3, 1);
        INSERT INTO recipes VALUES (1, 1, 'Soup'), (2, 2, 'Bread');
        INSERT INTO recipe_comments VALUES (1, 2, 'Needs salt.'), (2, 1, 'Too dry for me.')""")
    app.mapped()
    app.erase(ODILE)
    assert app.column("SELECT body FROM recipe_comments") == ["Needs salt."]


def test_what_staff_publish_is_the_firms(app):
    people(app, "agents")
    app("""CREATE TABLE articles (id int PRIMARY KEY, author_id int NOT NULL REFERENCES agents, body text);
        INSERT INTO articles VALUES (1, 1, 'Hold the button for five seconds.')""")
    app.mapped()
    gone, _ = app.erase(ODILE)
    assert tables_of(gone) == {"agents"}


def test_a_log_is_its_actors_although_its_details_hold_other_addresses(app):
    people(app)
    app("""CREATE TABLE audit_log (id int PRIMARY KEY, actor_id int REFERENCES users, ip inet, details jsonb);
        INSERT INTO audit_log VALUES (1, 1, '192.0.2.1', '{}'), (2, 2, '192.0.2.2', '{"email": "a@new.example"}'),
                                     (3, 2, '192.0.2.2', '{"email": "b@new.example"}')""")
    app.mapped()
    app.erase(ODILE)
    assert app.column("SELECT id FROM audit_log ORDER BY id") == [2, 3]


def test_a_given_name_is_cut_from_a_reply_in_the_persons_thread(app):
    people(app)
    app("""CREATE TABLE posts (id int PRIMARY KEY, user_id int NOT NULL REFERENCES users, body text);
        CREATE TABLE comments (id int PRIMARY KEY, post_id int REFERENCES posts,
                               user_id int NOT NULL REFERENCES users, body text);
        INSERT INTO posts VALUES (1, 1, 'My pump leaks at night.');
        INSERT INTO comments VALUES (1, 1, 2, 'Thanks Odile, sorry about the flood. Mine does it too.')""")
    app.mapped()
    app.erase(ODILE)
    assert app.column("SELECT body FROM comments") == ["Mine does it too."]


def test_text_is_cut_in_a_table_with_no_key_and_the_rest_of_it_is_found_again(app):
    people(app)
    app("""CREATE TABLE notiz (tag date, inhalt text);
        INSERT INTO notiz VALUES ('2024-05-01', 'The goods came. Odile Marchetti is ill. The yard is open.')""")
    app.mapped()
    app.erase(ODILE)
    assert app.column("SELECT inhalt FROM notiz") == ["The goods came. The yard is open."]


def test_earlier_versions_of_a_profile_are_not_other_people(app):
    people(app)
    app("""CREATE TABLE historical_student (history_id int PRIMARY KEY, history_user_id int REFERENCES users,
                                            user_id int REFERENCES users, mobile text);
        INSERT INTO historical_student VALUES (1, 2, 1, '+44 7700 900101'), (2, 1, 2, '+44 7700 900202'),
                                              (3, 2, 1, '+44 7700 900303')""")
    app.mapped()
    app.erase(ODILE)
    assert app.column("SELECT history_id FROM historical_student") == [2]


def test_a_job_is_the_car_owners_whatever_the_mechanic_is_called(app):
    people(app, "kunde")
    app("""CREATE TABLE personal (id int PRIMARY KEY, name text, email text UNIQUE);
        CREATE TABLE fahrzeug (id int PRIMARY KEY, halter int NOT NULL REFERENCES kunde);
        CREATE TABLE auftrag (id int PRIMARY KEY, fz int NOT NULL REFERENCES fahrzeug, monteur int REFERENCES personal);
        INSERT INTO personal VALUES (1, 'Uwe Pohl', 'uwe@garage.example'), (2, 'Jan Roth', 'jan@garage.example');
        INSERT INTO fahrzeug VALUES (1, 1), (2, 2);
        INSERT INTO auftrag VALUES (1, 1, 1), (2, 2, 2)""")
    app.mapped()
    app.erase("jan@garage.example")
    app.erase(ODILE)
    assert app.column("SELECT id FROM auftrag") == [2]


def test_a_profile_with_the_accounts_key_is_the_person_and_leads_to_their_rows(app):
    app("""CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE);
        CREATE TABLE profiles (id int PRIMARY KEY REFERENCES users, full_name text);
        CREATE TABLE club_members (club int, profile_id int REFERENCES profiles);
        CREATE TABLE runs (user_id int NOT NULL REFERENCES profiles, km int);
        INSERT INTO users VALUES (1, 'p1@example.org'), (2, 'p2@example.org');
        INSERT INTO profiles VALUES (1, 'Odile Marchetti'), (2, 'Bruno Haas');
        INSERT INTO runs VALUES (1, 5), (2, 9)""")
    app.mapped()
    app.erase(ODILE)
    assert (app.column("SELECT km FROM runs"), app.column("SELECT id FROM profiles")) == ([9], [2])


def test_short_text_keys_numeric_keys_and_an_address_in_another_language(app):
    app("""CREATE TABLE domicilio (id_dom numeric(8) PRIMARY KEY, calle text);
        CREATE TABLE socio (cod char(3) PRIMARY KEY, nombre_completo text, correo text UNIQUE,
                            id_dom numeric(8) REFERENCES domicilio);
        CREATE TABLE prestamo (num_prest numeric(8) PRIMARY KEY, cod char(3) NOT NULL REFERENCES socio);
        CREATE TABLE sancion (num_prest numeric(8) NOT NULL, motivo text);
        INSERT INTO domicilio VALUES (1, 'Calle Mayor 4'), (2, 'Paseo del Prado 17');
        INSERT INTO socio VALUES ('S01', 'Odile Marchetti', 'p1@example.org', 1),
                                 ('S02', 'Bruno Haas', 'p2@example.org', 2);
        INSERT INTO prestamo VALUES (7, 'S01'), (8, 'S02');
        INSERT INTO sancion VALUES (7, 'retraso'), (8, 'rotura')""")
    app.mapped()
    gone, _ = app.erase(ODILE)
    assert sorted(row.split()[0] for row in gone) == ["domicilio", "prestamo", "sancion", "socio"]


def test_what_staff_write_two_steps_under_a_candidate_is_the_candidates(app):
    people(app, "employees")
    app("""CREATE TABLE candidates (id int PRIMARY KEY, name text, email text UNIQUE);
        CREATE TABLE applications (id int PRIMARY KEY, candidate_id int NOT NULL REFERENCES candidates);
        CREATE TABLE interviews (id int PRIMARY KEY, application_id int NOT NULL REFERENCES applications);
        CREATE TABLE scores (interview_id int NOT NULL REFERENCES interviews,
                             employee_id int NOT NULL REFERENCES employees, rating int);
        INSERT INTO candidates VALUES (1, 'Tom Ashby', 't@example.org'), (2, 'Lena Vogt', 'l@example.org');
        INSERT INTO applications VALUES (1, 1), (2, 2);
        INSERT INTO interviews VALUES (1, 1), (2, 2);
        INSERT INTO scores VALUES (1, 1, 3), (2, 1, 5)""")
    app.mapped()
    app.erase(ODILE)
    app.erase("t@example.org")
    assert app.column("SELECT rating FROM scores") == [5]


def test_an_event_that_others_have_booked_outlives_its_organiser(app):
    people(app)
    app("""CREATE TABLE events (id int PRIMARY KEY, title text, organizer_id int NOT NULL REFERENCES users);
        CREATE TABLE seats (event_id int NOT NULL REFERENCES events, user_id int NOT NULL REFERENCES users);
        INSERT INTO events VALUES (1, 'Spring fair', 1);
        INSERT INTO seats VALUES (1, 2), (1, 3)""")
    app.mapped()
    gone, _ = app.erase(ODILE)
    assert tables_of(gone) == {"users"}


def test_a_members_assessment_is_not_its_creators(app):
    people(app)
    app("""CREATE TABLE memberships (id int PRIMARY KEY, user_id int NOT NULL UNIQUE REFERENCES users);
        CREATE TABLE assessments (membership_id int NOT NULL REFERENCES memberships, kg int, created_by text);
        INSERT INTO memberships VALUES (1, 1), (2, 3);
        INSERT INTO assessments VALUES (1, 64, 'p2@example.org'), (2, 91, 'p2@example.org')""")
    app.mapped()
    app.erase(BRUNO)
    app.erase(ODILE)
    assert app.column("SELECT kg FROM assessments") == [91]


def test_an_audit_table_keeps_no_earlier_name(app):
    people(app)
    app("""CREATE TABLE users_aud (id int, rev int, name text, email text, PRIMARY KEY (id, rev));
        INSERT INTO users_aud VALUES (1, 1, 'Odile Dev', 'od@old.example'), (2, 1, 'Bruno Haas', 'p2@example.org')""")
    app.mapped()
    app.erase(ODILE)
    assert app.column("SELECT id FROM users_aud") == [2]


def test_two_tables_of_people_with_the_same_numbers_are_not_linked(app):
    people(app, "customer")
    people(app, "enquiry")
    app("""ALTER TABLE customer RENAME id TO customer_id;
        UPDATE enquiry SET name = 'Tom Ashby' || chr(96 + id), email = 'e' || id || '@example.org'""")
    app.mapped()
    gone, _ = app.erase("e1@example.org")
    assert tables_of(gone) == {"enquiry"}


def test_a_review_of_an_employee_is_theirs(app):
    people(app, "employees")
    app("""CREATE TABLE performance_reviews (employee_id int NOT NULL REFERENCES employees, rating int,
                                             reviewer_id int NOT NULL REFERENCES employees);
        INSERT INTO performance_reviews VALUES (1, 2, 2), (3, 4, 1)""")
    app.mapped()
    app.erase(ODILE)
    assert app.column("SELECT rating FROM performance_reviews") == [4]


def test_a_review_that_stays_for_others_votes_stays_under_its_product(app):
    people(app)
    app("""CREATE TABLE products (id int PRIMARY KEY);
        CREATE TABLE reviews (id int PRIMARY KEY, product_id int REFERENCES products, user_id int REFERENCES users,
                              body text);
        CREATE TABLE votes (review_id int NOT NULL REFERENCES reviews, user_id int NOT NULL REFERENCES users);
        INSERT INTO products VALUES (4);
        INSERT INTO reviews VALUES (1, 4, 1, 'It eased my back.');
        INSERT INTO votes VALUES (1, 2)""")
    app.mapped()
    app.erase(ODILE)
    assert app("SELECT product_id, body FROM reviews") == [(4, None)]


def test_user_id_means_users_in_a_schema_with_no_foreign_keys(app):
    people(app)
    app("""CREATE TABLE user_profiles (user_id int PRIMARY KEY, town text);
        CREATE TABLE posts (id int PRIMARY KEY, user_id int, body text);
        INSERT INTO user_profiles VALUES (1, 'Bonn'), (2, 'Jena');
        INSERT INTO posts VALUES (1, 1, 'My hip hurts.'), (2, 2, 'It rains.')""")
    app.mapped()
    gone, _ = app.erase(ODILE)
    assert gone == ['posts (1,1,"My hip hurts.")', "user_profiles (1,Bonn)", gone[-1]]


def test_those_who_can_log_in_keep_the_records_of_those_who_cannot(app):
    people(app, more=", password text")
    app("""CREATE TABLE patients (id int PRIMARY KEY, name text, email text);
        CREATE TABLE visits (id int PRIMARY KEY, patient_id int NOT NULL REFERENCES patients);
        CREATE TABLE notes (visit_id int NOT NULL REFERENCES visits, author_id int NOT NULL REFERENCES users,
                            body text);
        INSERT INTO patients VALUES (1, 'Tom Ashby', 't@example.org'), (2, 'Lena Vogt', 'l@example.org');
        INSERT INTO visits VALUES (1, 1), (2, 2);
        INSERT INTO notes VALUES (1, 1, 'Grinds at night.'), (2, 1, 'No decay.')""")
    app.mapped()
    app.erase(ODILE)
    app.erase("t@example.org")
    assert app.column("SELECT body FROM notes") == ["No decay."]
