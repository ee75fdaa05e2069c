-- The views, made anew whenever the format changes. They use only what the
-- stock sqlite3 shell has. schema.go expands WHOLE(x), a count in rows, into
-- whole data sets (an integer where it is one), and OR_LOST(x, v) into v for a
-- run that diverged or failed, and x for the others.

DROP VIEW IF EXISTS launches;
CREATE VIEW launches AS
SELECT id, experiment, started_at, source, coalesce(json_extract(outline, '$.sets'), '[]') AS sets,
       version, git_commit, numerics, cpu, workers, planned, computed, reused,
       computed + reused = planned AS complete,
       coalesce(json_extract(sharding, '$.index'), 'all') || '/' || json_extract(sharding, '$.count') AS shard
FROM launch;

DROP VIEW IF EXISTS history;
CREATE VIEW history AS
SELECT run.id, launch.experiment, cell.launch, cell.solver, cell.method, cell.dataset, cell.network,
       run.seed, nullif(cell.fold, 0) AS fold, run.status, run.reason, run.iterations,
       run.objective, run.gradient_norm,
       WHOLE(run.f) AS f_evals, WHOLE(run.j) AS j_evals, WHOLE(run.h) AS h_evals, WHOLE(run.hv) AS hv_evals,
       WHOLE(run.visits) AS passes, run.seconds,
       OR_LOST(run.train_rmse, 9e999) AS train_rmse,
       OR_LOST(run.validation_rmse, 9e999) AS validation_rmse,
       OR_LOST(run.test_rmse, 9e999) AS test_rmse,
       OR_LOST(run.train_accuracy, 0.0) AS train_accuracy,
       OR_LOST(run.validation_accuracy, 0.0) AS validation_accuracy,
       OR_LOST(run.test_accuracy, 0.0) AS test_accuracy,
       OR_LOST(run.validation_loss, 9e999) AS validation_loss,
       json_set(coalesce(cell.config, recipe.config), '$.seed', run.seed) AS config,
       run.digest, run.cpu, run.workers, cell.position, recipe.problem,
       (SELECT hash FROM data WHERE data.id = cell.data) AS data_hash,
       cell.role
FROM launch
JOIN cell ON cell.launch = launch.id
JOIN recipe ON recipe.id = cell.recipe
JOIN member ON member.cell = cell.id
JOIN run ON run.id = member.run;

DROP VIEW IF EXISTS runs;
CREATE VIEW runs AS
SELECT id, experiment, launch, solver, method, dataset, network, seed, fold, status, reason, iterations,
       objective, gradient_norm, f_evals, j_evals, h_evals, hv_evals, passes, seconds,
       train_rmse, validation_rmse, test_rmse, train_accuracy, validation_accuracy, test_accuracy,
       validation_loss, config, digest, cpu, workers, position, problem, data_hash
FROM history
WHERE role = 'result' AND launch IN (
  SELECT (SELECT id FROM launch WHERE experiment = named.experiment ORDER BY started_at DESC, id DESC LIMIT 1)
  FROM (SELECT DISTINCT experiment FROM launch) AS named)
ORDER BY launch, position, fold, seed;

DROP VIEW IF EXISTS params;
CREATE VIEW params AS
SELECT run.id AS run, replace(substr(node.fullkey, 3), '"', '') AS name, node.value
FROM run
JOIN recipe ON recipe.id = run.recipe
JOIN json_tree(json_set(recipe.config, '$.seed', run.seed)) AS node
WHERE node.type <> 'object' AND instr(node.fullkey, '[') = 0;

DROP VIEW IF EXISTS evaluations;
CREATE VIEW evaluations AS
SELECT run.id AS run, coalesce(part.layer, 0) AS layer,
       WHOLE(coalesce(part.f, run.f)) AS f_evals, WHOLE(coalesce(part.j, run.j)) AS j_evals,
       WHOLE(coalesce(part.h, run.h)) AS h_evals, WHOLE(coalesce(part.hv, run.hv)) AS hv_evals,
       WHOLE(coalesce(part.visits, run.visits)) AS passes
FROM run
LEFT JOIN layer_count AS part ON part.run = run.id;

DROP VIEW IF EXISTS trace;
CREATE VIEW trace AS
SELECT point.run, point.iteration, point.objective,
       WHOLE(point.f) AS f_evals, WHOLE(point.j) AS j_evals, WHOLE(point.h) AS h_evals, WHOLE(point.hv) AS hv_evals,
       WHOLE(point.visits) AS passes, point.seconds, point.validation_loss, point.test_loss
FROM point
JOIN run ON run.id = point.run;

DROP VIEW IF EXISTS weights;
CREATE VIEW weights AS
SELECT run, length(bytes) / 8 AS count, bytes
FROM final_weights;
