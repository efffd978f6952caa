-- The data map that each namespace has applied. The ledger has every one that it ever had.
CREATE TABLE forgetdb.maps (
    namespace text PRIMARY KEY,
    mapping   text NOT NULL  -- JSON
);
