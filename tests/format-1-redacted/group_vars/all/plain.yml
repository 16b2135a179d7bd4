port: 5432
db_password: made-up-4
