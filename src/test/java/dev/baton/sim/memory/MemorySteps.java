package dev.baton.sim.memory;

import dev.baton.flow.Facts;
import dev.baton.model.QualifiedName;
import dev.baton.model.ResultRow;
import dev.baton.model.TaskState;
import dev.baton.sim.memory.MemoryDatabase.ResultKey;
import dev.baton.sim.memory.MemoryDatabase.StoredResult;
import dev.baton.steps.StepStore;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The statements of a {@link StepStore}, in memory. */
public record MemorySteps(MemorySession session, String flow) {
    private List<ResultRow> where(Transaction tx, Predicate<String> name) {
        return session.db.results.all(tx).stream()
                .map(StoredResult::row)
                .filter(row ->
                        row.key().flow().equals(flow) && name.test(row.key().name()))
                .toList();
    }

    private List<ResultRow> counting(Predicate<String> name) {
        return session.read(
                "read steps",
                tx -> where(tx, name).stream()
                        .filter(row -> !MemoryResults.isTakenBack(session.db, tx, row))
                        .toList());
    }

    public List<ResultRow> read(Collection<String> names) {
        return counting(names::contains);
    }

    public List<StepStore.Sized> names(String start, String after, int limit) {
        Map<String, Long> sizes = new TreeMap<>();
        session.read("list steps", tx -> where(tx, name -> name.startsWith(start) && name.compareTo(after) > 0))
                .forEach(row -> sizes.merge(
                        row.key().name(), row.value() == null ? 0L : row.value().length(), Long::sum));
        return sizes.entrySet().stream()
                .limit(limit)
                .map(size -> new StepStore.Sized(size.getKey(), size.getValue()))
                .toList();
    }

    public String firstFailed(String start, String except) {
        return counting(name -> name.startsWith(start) && !name.equals(except)).stream()
                .collect(Collectors.groupingBy(row -> row.key().name()))
                .entrySet()
                .stream()
                .filter(shards -> Facts.Ended.of(shards.getValue()).failed())
                .map(Map.Entry::getKey)
                .sorted()
                .findFirst()
                .orElse(null);
    }

    public int forget(String start, String except, int limit) {
        return session.write("forget steps", tx -> {
            List<ResultRow> found = where(tx, name -> name.startsWith(start) && !name.equals(except)).stream()
                    .sorted(Comparator.comparing(row -> row.key().name()))
                    .limit(limit)
                    .toList();
            found.forEach(row -> session.db.results.lock(tx, ResultKey.of(row)));
            found.forEach(row -> session.db.results.delete(tx, ResultKey.of(row)));
            return found.size();
        });
    }

    public void markSucceeded(String name) {
        session.sql(user -> user.signal(new QualifiedName(flow, name), ResultRow.Ending.SUCCEEDED, null));
    }

    public void record(List<ResultRow> results, boolean mayExist) {
        session.execute("record steps", tx -> {
            List<ResultRow> absent = results.stream()
                    .filter(row -> session.db.results.lock(tx, ResultKey.of(row)) == null)
                    .toList();
            if (absent.size() < results.size() && !mayExist) {
                throw SqlFailure.duplicateKey();
            }
            absent.forEach(row ->
                    session.db.results.put(tx, ResultKey.of(row), new StoredResult(row, session.db.now(), null)));
        });
    }

    /**
     * Deletes the member with this name and shard if a spawn renews it, and the earlier result of one that is to be inserted.
     *
     * @param onDelete is told the member's id
     */
    public void makeRoom(String name, int shard, LongConsumer onDelete) {
        QualifiedName key = new QualifiedName(flow, name);
        Predicate<StoredTask> named =
                task -> key.equals(QualifiedName.ofTask(task.row().definition()))
                        && task.row().definition().shard() == shard;
        boolean absent = session.write("make room for a spawn", tx -> {
            for (StoredTask found : session.db.tasks.where(tx, named.and(MemorySteps::isRenewable))) {
                session.db.nameEntries.lock(tx, found.id());
                if (session.db.tasks.lockIf(tx, found.id(), MemorySteps::isRenewable) != null) {
                    session.db.tasks.put(tx, found.id(), null);
                    onDelete.accept(found.id());
                }
            }
            return session.db.tasks.where(tx, named).isEmpty();
        });
        if (absent) {
            session.results().withdraw(List.of(new ResultRow(key, shard, 1, ResultRow.Ending.FAILED, null, null)));
        }
    }

    private static boolean isRenewable(StoredTask task) {
        TaskState row = task.state();
        return (!row.review().active() || row.needs().waitingSince() != null)
                && task.incarnation() == 0
                && row.lease().expiresAt() == null;
    }
}
