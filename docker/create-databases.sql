-- Gives each name in $DATABASES a role, and a database that only this role may enter. Safe to repeat.
\getenv databases DATABASES

CREATE TEMPORARY TABLE wanted AS
SELECT name, name || '_service' AS owner FROM string_to_table(:'databases', ',') AS name;

SELECT format('CREATE ROLE %I LOGIN', owner)
FROM wanted WHERE owner NOT IN (SELECT rolname FROM pg_roles) \gexec

SELECT format('CREATE DATABASE %I OWNER %I', name, owner)
FROM wanted WHERE name NOT IN (SELECT datname FROM pg_database) \gexec

SELECT format('REVOKE ALL ON DATABASE %I FROM PUBLIC', name) FROM wanted \gexec
