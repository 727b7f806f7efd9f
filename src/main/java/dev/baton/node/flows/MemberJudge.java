package dev.baton.node.flows;

import static java.util.Objects.requireNonNull;

import dev.baton.model.Budget;
import dev.baton.model.Event;
import dev.baton.model.QualifiedName;
import dev.baton.model.ResultRow;
import dev.baton.model.Review;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.WaitRow;
import dev.baton.node.base.DbClock;
import dev.baton.node.ownership.Reviewer;
import dev.baton.node.write.ResultSaver;
import dev.baton.node.write.WriteBatch;
import dev.baton.protocol.Members;
import dev.baton.protocol.Reviews;
import dev.baton.protocol.TaskSpec;
import dev.baton.store.ResultTable;
import dev.baton.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Judges a batch of locked tasks: reads what their {@link Judgment}s need, and adds what those decide to the transaction. */
record MemberJudge(
        Budget budget,
        Store store,
        DbClock clock,
        ResultSaver results,
        Reviewer reviewer,
        CycleFinder cycles,
        Consumer<Reviews.Reviewed> onReview) {
    /**
     * What a judgment has come to.
     *
     * @param ids the tasks that have been judged, or are gone
     * @param putOff those that there was no room for
     * @param starting the members that may start. Their rows are not yet added to the batch.
     */
    record Judged(Set<Long> ids, Set<Long> putOff, List<Reviews.Reviewed> starting) {}

    /** It may leave some for later. {@code gone} are deleted tasks, whose waits go too. */
    Judged judge(WriteBatch batch, List<TaskRow> rows, Set<Long> gone) {
        Set<Long> withWaits = new HashSet<>(gone);
        rows.stream().filter(row -> !row.state().untouched()).forEach(row -> withWaits.add(row.id()));
        Map<Long, List<WaitRow>> waits = withWaits.isEmpty()
                ? Map.of()
                : store.waits().ofTasks(withWaits).stream().collect(Collectors.groupingBy(WaitRow::taskId));
        Set<QualifiedName> names = new HashSet<>();
        List<Judgment> cases = new ArrayList<>();
        Set<Long> putOff = new HashSet<>();
        for (Reviews.Reviewed task : review(rows)) {
            if (names.size() < budget.needs()) {
                Judgment next = new Judgment(task, waits.getOrDefault(task.row().id(), List.of()));
                next.addNames(names);
                cases.add(next);
            } else {
                putOff.add(task.row().id());
            }
        }
        StoredFacts facts = new StoredFacts(store, names);
        withdrawEarlierEnds(cases, facts);
        Instant now = clock.now();
        cases.forEach(each -> each.decide(facts, now));
        List<Judgment> waiting = cases.stream().filter(Judgment::mustWait).toList();
        Map<Long, String> faults =
                cycles.faults(waiting.stream().map(each -> each.task).toList());
        waiting.forEach(each -> each.keepWaiting(faults.get(each.task.row().id()), facts, now));
        List<WaitRow> ended = new ArrayList<>();
        gone.forEach(id -> ended.addAll(waits.getOrDefault(id, List.of())));
        if (results.anyAside()) {
            cases.removeIf(each ->
                    each.result != null && results.isAside(each.result.key().flow()));
        }
        Judged judged = write(batch, withFreeNames(cases), ended, now);
        judged.ids().addAll(gone);
        judged.putOff().addAll(putOff);
        return judged;
    }

    /** A member whose earlier end somebody has locked is taken out of the cases, or the DELETE would hold up all the others. */
    private void withdrawEarlierEnds(List<Judgment> cases, StoredFacts facts) {
        List<ResultRow> stale =
                cases.stream().flatMap(each -> each.earlierEnds(facts)).toList();
        if (stale.isEmpty()) {
            return;
        }
        Map<QualifiedName, Set<Integer>> locked = store.results().lock(stale).stream()
                .map(ResultTable.Dated::row)
                .collect(Collectors.groupingBy(
                        ResultRow::key, Collectors.mapping(ResultRow::shard, Collectors.toSet())));
        cases.removeIf(each -> each.earlierEnds(facts)
                .anyMatch(end -> !locked.getOrDefault(end.key(), Set.of()).contains(end.shard())));
        facts.withdraw(cases.stream().flatMap(each -> each.earlierEnds(facts)).toList());
    }

    /** Only what is in the lane of members is reviewed here. A row that is not edited needs no payload. The order stays. */
    private List<Reviews.Reviewed> review(List<TaskRow> rows) {
        Map<Boolean, List<TaskRow>> edited = rows.stream()
                .collect(Collectors.partitioningBy(row -> Members.isUnheld(row)
                        && (row.state().review().edited()
                                || (row.state().review().active() && TaskSpec.ifValid(row.definition()) == null))));
        Map<Long, Reviews.Reviewed> reviewed = new HashMap<>();
        requireNonNull(edited.get(false))
                .forEach(row -> reviewed.put(row.id(), new Reviews.Reviewed(row.state(), row, null, null)));
        reviewer.review(requireNonNull(edited.get(true)))
                .forEach(task -> reviewed.put(task.row().id(), task));
        return rows.stream()
                .map(row -> reviewed.get(row.id()))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Leaves out the members that are to be deleted, if somebody has their names locked. */
    private List<Judgment> withFreeNames(List<Judgment> cases) {
        Map<Long, QualifiedName> leaving = new HashMap<>();
        for (Judgment each : cases) {
            QualifiedName name =
                    each.row == null ? QualifiedName.ofTask(each.task.row().definition()) : null;
            if (name != null) {
                leaving.put(each.task.row().id(), name);
            }
        }
        Set<Long> free = leaving.isEmpty() ? Set.of() : store.tasks().lockNames(leaving.values());
        return cases.stream()
                .filter(each -> !leaving.containsKey(each.task.row().id())
                        || free.contains(each.task.row().id()))
                .toList();
    }

    private Judged write(WriteBatch batch, List<Judgment> cases, List<WaitRow> ended, Instant now) {
        Judged judged = new Judged(new HashSet<>(), new HashSet<>(batch.putOff()), new ArrayList<>());
        for (Judgment each : cases) {
            Reviews.Reviewed task = each.task;
            TaskState row = each.row;
            judged.ids().add(task.row().id());
            each.waits.addChanges(batch.waits, ended, now);
            if (each.result != null) {
                batch.results.add(each.result);
            }
            if (row != null && each.starts && row.progress().dueSoon()) {
                judged.starting()
                        .add(new Reviews.Reviewed(task.stored(), task.row().with(row), each.unmet, null));
                continue;
            }
            batch.change(task.stored(), row);
            if (row != null) {
                batch.event(task.event() != null ? task.event() : event(task, row, now));
                onReview.accept(new Reviews.Reviewed(task.stored(), task.row().with(row), task.spec(), null));
            }
        }
        if (!ended.isEmpty()) {
            store.waits().delete(ended);
        }
        return judged;
    }

    private static @Nullable Event event(Reviews.Reviewed task, TaskState after, Instant now) {
        Review review = after.review();
        return review.active() || review.state() == task.state().review().state()
                ? null
                : Event.ofTask(
                        now,
                        review.state() == Review.State.FAILED ? Event.Kind.FAILED : Event.Kind.INVALID,
                        task.row(),
                        requireNonNull(review.error()));
    }
}
