SELECT id, experiment, planned, computed, reused, complete, shard, length(source) FROM launches
SELECT id, launch, role, solver, seed, fold, status, iterations, objective, f_evals, passes, test_rmse, digest FROM history ORDER BY launch, position, role, id
SELECT count(*), sum(iteration), max(test_loss) FROM trace
SELECT layer, sum(j_evals) FROM evaluations GROUP BY layer
SELECT count(*), count(DISTINCT name) FROM params
SELECT run, count, substr(bytes, 1, 8) FROM weights
