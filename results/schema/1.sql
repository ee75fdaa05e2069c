-- Format 1. These tables are private; views.sql has the interface.

CREATE TABLE launch (
  id         INTEGER PRIMARY KEY,
  uid        TEXT NOT NULL UNIQUE, -- the same in every database that it is merged into
  experiment TEXT NOT NULL,
  started_at TEXT NOT NULL, -- UTC, to the microsecond
  source     TEXT NOT NULL,
  dir        TEXT NOT NULL,
  outline    TEXT NOT NULL, -- JSON
  version    TEXT NOT NULL,
  git_commit TEXT NOT NULL,
  numerics   INTEGER NOT NULL,
  cpu        TEXT NOT NULL,
  workers    INTEGER NOT NULL,
  planned    INTEGER NOT NULL,
  computed   INTEGER NOT NULL,
  reused     INTEGER NOT NULL,
  sharding   TEXT -- JSON; NULL for a launch that ran whole
) STRICT;
CREATE INDEX launch_by_experiment ON launch (experiment, started_at);

-- Where rows came from, and how they were encoded. Never the rows.
CREATE TABLE data (
  id       INTEGER PRIMARY KEY,
  key      BLOB NOT NULL UNIQUE, -- a hash of the other columns
  hash     TEXT NOT NULL,
  path     TEXT NOT NULL,
  encoding TEXT NOT NULL
) STRICT;

-- All that decides a run but its seed.
CREATE TABLE recipe (
  id        INTEGER PRIMARY KEY,
  key       TEXT NOT NULL UNIQUE,
  problem   TEXT NOT NULL,
  criterion TEXT NOT NULL,
  code      TEXT NOT NULL, -- a hash of the user's own solver
  config    TEXT NOT NULL -- JSON, as first spelled
) STRICT;

-- A recipe's place in a launch.
CREATE TABLE cell (
  id        INTEGER PRIMARY KEY,
  launch    INTEGER NOT NULL REFERENCES launch,
  position  INTEGER NOT NULL,
  fold      INTEGER NOT NULL,
  role      TEXT NOT NULL,
  candidate INTEGER NOT NULL,
  recipe    INTEGER NOT NULL REFERENCES recipe,
  data      INTEGER NOT NULL REFERENCES data,
  solver    TEXT NOT NULL,
  method    TEXT NOT NULL,
  dataset   TEXT NOT NULL,
  network   TEXT NOT NULL,
  config    TEXT, -- NULL if spelled as the recipe's
  axes      TEXT, -- these four: JSON lists of {path, value}
  published TEXT,
  overrides TEXT,
  tuned     TEXT,
  trials    INTEGER NOT NULL,
  warning   TEXT NOT NULL,
  optimum   REAL,
  UNIQUE (launch, position, fold, role, candidate)
) STRICT;

-- Counts are in rows, which keeps them exact; the views divide by row_count.
CREATE TABLE run (
  id                  INTEGER PRIMARY KEY,
  recipe              INTEGER NOT NULL REFERENCES recipe,
  seed                INTEGER NOT NULL,
  attempt             INTEGER NOT NULL, -- 0, or more for one that failed, was forced or was merged
  cpu                 TEXT NOT NULL,
  workers             INTEGER NOT NULL,
  status              TEXT NOT NULL,
  reason              TEXT NOT NULL,
  iterations          INTEGER NOT NULL,
  objective           REAL NOT NULL,
  gradient_norm       REAL,
  row_count           INTEGER NOT NULL,
  f                   INTEGER NOT NULL,
  j                   INTEGER NOT NULL,
  h                   INTEGER NOT NULL,
  hv                  INTEGER NOT NULL,
  visits              INTEGER NOT NULL,
  seconds             REAL NOT NULL,
  train_rmse          REAL,
  train_accuracy      REAL,
  validation_rmse     REAL,
  validation_accuracy REAL,
  test_rmse           REAL,
  test_accuracy       REAL,
  validation_loss     REAL,
  digest              TEXT NOT NULL,
  UNIQUE (recipe, seed, attempt)
) STRICT;

-- The run that a launch computed or reused for a cell and a seed.
CREATE TABLE member (
  cell INTEGER NOT NULL REFERENCES cell,
  seed INTEGER NOT NULL,
  run  INTEGER NOT NULL REFERENCES run,
  PRIMARY KEY (cell, seed)
) STRICT, WITHOUT ROWID;

-- Only for runs that worked by layers.
CREATE TABLE layer_count (
  run    INTEGER NOT NULL REFERENCES run,
  layer  INTEGER NOT NULL,
  f      INTEGER NOT NULL,
  j      INTEGER NOT NULL,
  h      INTEGER NOT NULL,
  hv     INTEGER NOT NULL,
  visits INTEGER NOT NULL,
  PRIMARY KEY (run, layer)
) STRICT, WITHOUT ROWID;

CREATE TABLE point (
  run             INTEGER NOT NULL REFERENCES run,
  iteration       INTEGER NOT NULL,
  objective       REAL NOT NULL,
  f               INTEGER NOT NULL,
  j               INTEGER NOT NULL,
  h               INTEGER NOT NULL,
  hv              INTEGER NOT NULL,
  visits          INTEGER NOT NULL,
  seconds         REAL NOT NULL,
  validation_loss REAL,
  test_loss       REAL,
  PRIMARY KEY (run, iteration)
) STRICT, WITHOUT ROWID;

CREATE TABLE final_weights (
  run   INTEGER PRIMARY KEY REFERENCES run,
  bytes BLOB NOT NULL -- little-endian float64
) STRICT;
