CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL
);

CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    item TEXT NOT NULL,
    total INTEGER NOT NULL,      -- in whole dollars
    status TEXT NOT NULL,        -- pending, shipped, cancelled or returning
    final_sale INTEGER NOT NULL  -- 1 if it was sold with no return and no refund
);

CREATE TABLE refunds (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (id),
    amount INTEGER NOT NULL,  -- in whole dollars
    status TEXT NOT NULL      -- paid, or waiting for a person's approval
);

INSERT INTO customers VALUES
    (1, 'customer1@example.com'),
    (2, 'customer2@example.com');

INSERT INTO orders VALUES
    (1, 1, 'Kettle',        35, 'shipped',   0),
    (2, 2, 'Desk lamp',     48, 'shipped',   0),
    (3, 2, 'Wool blanket',  72, 'returning', 0),
    (4, 1, 'Headphones',   120, 'shipped',   0),
    (5, 1, 'Notebook',       9, 'pending',   0),
    (6, 1, 'Rain jacket',   85, 'cancelled', 0),
    (7, 2, 'Office chair', 240, 'pending',   0),
    (8, 1, 'Sandals',       19, 'shipped',   1);

INSERT INTO refunds VALUES
    (1, 3, 72, 'paid');
