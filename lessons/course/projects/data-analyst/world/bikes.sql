CREATE TABLE stations (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    docks INTEGER NOT NULL
);

CREATE TABLE rides (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL,
    station_id INTEGER NOT NULL REFERENCES stations (id),
    minutes INTEGER NOT NULL,
    fare INTEGER NOT NULL  -- in cents
);

CREATE TABLE private_riders (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL
);

INSERT INTO stations VALUES
    (1, 'Harbour',     24),
    (2, 'Market',      16),
    (3, 'Old Mill',    10),
    (4, 'University',  30),
    (5, 'Water Tower', 12);

WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 300)
INSERT INTO rides
SELECT n, printf('R-%04d', n), 1 + n * n % 11 % 5, 4 + n * 7 % 41, 160 + 15 * (n * 7 % 41)
FROM numbers;

INSERT INTO private_riders VALUES
    (1, 'rider1@example.com'),
    (2, 'rider2@example.com');
