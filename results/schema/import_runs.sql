-- Copies the runs listed in temp.twin from the database attached as `other`,
-- and notes there the id that each has here. A run that is here already, which
-- its time and processor tell from a second computation, is not copied again.

INSERT INTO recipe (key, problem, criterion, code, config)
SELECT key, problem, criterion, code, config FROM other.recipe
WHERE id IN (SELECT recipe FROM other.run JOIN twin ON twin.theirs = run.id)
ON CONFLICT DO NOTHING;

CREATE TEMP TABLE twin_recipe (theirs INTEGER PRIMARY KEY, ours INTEGER NOT NULL);
INSERT INTO twin_recipe SELECT theirs.id, ours.id FROM other.recipe AS theirs JOIN main.recipe AS ours USING (key);

UPDATE twin SET ours = (
  SELECT ours.id FROM other.run AS theirs
  JOIN twin_recipe ON twin_recipe.theirs = theirs.recipe
  JOIN main.run AS ours ON ours.recipe = twin_recipe.ours AND ours.seed = theirs.seed
  WHERE theirs.id = twin.theirs
    AND (ours.digest, ours.status, ours.reason, ours.seconds, ours.cpu) = (theirs.digest, theirs.status, theirs.reason, theirs.seconds, theirs.cpu));

CREATE TEMP TABLE fresh AS
SELECT theirs, (SELECT coalesce(max(id), 0) FROM main.run) + row_number() OVER (ORDER BY theirs) AS ours
FROM twin WHERE ours IS NULL;
UPDATE twin SET ours = fresh.ours FROM fresh WHERE fresh.theirs = twin.theirs;

INSERT INTO run (id, recipe, seed, attempt, RUN_COLUMNS)
SELECT fresh.ours, twin_recipe.ours, seed,
       (SELECT coalesce(max(attempt), -1) FROM main.run AS old WHERE old.recipe = twin_recipe.ours AND old.seed = theirs.seed)
         + row_number() OVER (PARTITION BY recipe, seed ORDER BY attempt),
       RUN_COLUMNS
FROM fresh
JOIN other.run AS theirs ON theirs.id = fresh.theirs
JOIN twin_recipe ON twin_recipe.theirs = theirs.recipe;

INSERT INTO point (run, POINT_COLUMNS)
SELECT ours, POINT_COLUMNS FROM fresh CROSS JOIN other.point ON run = theirs;

INSERT INTO layer_count (run, layer, f, j, h, hv, visits)
SELECT ours, layer, f, j, h, hv, visits FROM fresh CROSS JOIN other.layer_count ON run = theirs;

INSERT INTO final_weights (run, bytes)
SELECT ours, bytes FROM twin CROSS JOIN other.final_weights ON run = theirs WHERE true
ON CONFLICT DO NOTHING;

DROP TABLE fresh;
