CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL
);

INSERT INTO customers VALUES
    (1, 'customer1@example.com'),
    (2, 'customer2@example.com'),
    (3, 'customer3@example.com');

CREATE TABLE memories (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    topic TEXT NOT NULL,
    fact TEXT NOT NULL,
    UNIQUE (customer_id, topic)
);

INSERT INTO memories VALUES (1, 3, 'delivery', 'with the neighbour');
