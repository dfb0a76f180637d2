CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL,
    item TEXT NOT NULL,
    shipped TEXT NOT NULL
);

INSERT INTO orders VALUES
    (1, 1, 'Kettle',       '2026-01-09'),
    (2, 2, 'Desk lamp',    '2026-02-14'),
    (4, 1, 'Headphones',   '2026-04-18'),
    (8, 1, 'Coffee maker', '2026-04-20');

-- What the carrier reports of each parcel.
CREATE TABLE scans (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (id),
    time TEXT NOT NULL,
    place TEXT NOT NULL,
    event TEXT NOT NULL
);

WITH
    places (number, place) AS (VALUES
        (0, 'Leeds'), (1, 'Derby'), (2, 'Rugby'), (3, 'Oxford'), (4, 'Reading'),
        (5, 'Swindon'), (6, 'Bristol'), (7, 'Taunton'), (8, 'Exeter'), (9, 'Truro'),
        (10, 'Penzance')),
    events (number, event) AS (VALUES
        (0, 'Arrived at the depot'), (1, 'Unloaded, weighed and measured'),
        (2, 'Sorted for the next leg'), (3, 'Loaded on to a vehicle'))
INSERT INTO scans (order_id, time, place, event)
SELECT orders.id,
       datetime(shipped, ((places.number - orders.id % 5) * 12 + events.number * 2) || ' hours'),
       place,
       event
FROM orders, places, events
WHERE places.number - orders.id % 5 BETWEEN 0 AND 6
ORDER BY 1, 2;
