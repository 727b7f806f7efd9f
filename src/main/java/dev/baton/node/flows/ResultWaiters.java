package dev.baton.node.flows;

import static java.util.Objects.requireNonNull;

import dev.baton.flow.NeedsJudge;
import dev.baton.flow.RunFlow;
import dev.baton.model.Budget;
import dev.baton.model.QualifiedName;
import dev.baton.model.ResultRow;
import dev.baton.model.WaitRow;
import dev.baton.node.write.ByteLimit;
import dev.baton.store.ResultTable;
import dev.baton.store.ResultTable.Fresh;
import dev.baton.store.Store;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the tasks that fresh results bear on, a batch at a time, and settles each result once all of its have been judged. */
final class ResultWaiters {
    /**
     * How far it has come with results that have more waiters than fit in a transaction.
     *
     * @param results those with the same topics that were fresh when it began, such as the shards of a name. One walk serves all.
     * @param topic which of their topics is in turn
     * @param whole false if a waiter was passed over, so that the walk must be repeated
     */
    private record Walk(Set<Fresh> results, int topic, long afterTask, boolean whole) {}

    /** What one transaction has found. */
    static final class Search {
        /** The results whose waiters have all been found, with those. */
        private final Map<Fresh, List<Long>> complete = new LinkedHashMap<>();

        /** These have no waiters, and are for the {@link FlowCanceller}. */
        final List<ResultRow> cancelOrders = new ArrayList<>();

        private final Set<Long> taskIds = new LinkedHashSet<>();
        private Set<Fresh> locked = Set.of();

        /** The topics of the walk that is in turn. */
        private @Nullable List<Long> walked;

        private List<Long> page = List.of();

        /** The walks as they are once it has committed; null for one that is over. */
        private final Map<List<Long>, @Nullable Walk> walks = new LinkedHashMap<>();

        private Instant lastStamp = Instant.EPOCH;
        private boolean moved;
        private boolean narrowed;
        private boolean more;

        /** Whether it has settled results, and had no room for further ones. */
        boolean hasMore() {
            return more;
        }

        private void beginWalk(Fresh result) {
            requireNonNull(walks.computeIfAbsent(topics(result), topics -> new Walk(new LinkedHashSet<>(), 0, 0, true)))
                    .results()
                    .add(result);
            moved = true;
        }

        Set<Long> taskIds() {
            return taskIds;
        }
    }

    private final Budget budget;
    private final Store store;

    /** By their topics. The one that has waited longest comes first. A walk that is forgotten only begins again. */
    private final Map<List<Long>, Walk> walks = new LinkedHashMap<>();

    /** The places in line, by topics, of results that did not all fit in one transaction. Others stand at their stamps. */
    private final Map<List<Long>, Instant> places = new LinkedHashMap<>();

    /** Moves on past results whose waiters somebody keeps locked, so that they hold up no others. */
    private Instant from = Instant.EPOCH;

    ResultWaiters(Budget budget, Store store) {
        this.budget = budget;
        this.store = store;
    }

    /** A failure also bears on those who wait for any failure in its flow. */
    private static List<Long> topics(Fresh result) {
        QualifiedName key = result.row().key();
        return result.row().outcome() == ResultRow.Ending.FAILED
                ? List.of(key.topic(), new QualifiedName(key.flow(), NeedsJudge.ANY_FAILURE).topic())
                : List.of(key.topic());
    }

    Search find() {
        Search search = new Search();
        List<Fresh> locked = new ByteLimit(budget.batchBytes())
                .fit(store.results().lockFresh(from, budget.batch()), Fresh::valueBytes);
        search.locked = new HashSet<>(locked);
        Set<List<Long>> walking = new LinkedHashSet<>();
        walks.forEach((topics, walk) -> {
            if (!Collections.disjoint(search.locked, walk.results())) {
                walking.add(topics);
            }
        });
        List<Fresh> others = new ArrayList<>();
        for (Fresh result : locked) {
            search.lastStamp = result.stamp();
            if (!result.row().key().equals(result.row().key().stripped())) {
                store.results().strip(result.row());
                search.moved = true;
            } else if (RunFlow.isCancelOrder(result.row())) {
                search.cancelOrders.add(result.row());
            } else if (walking.isEmpty() || !walking.contains(topics(result))) {
                others.add(result);
            }
        }
        // A walk comes first, so that it gets on however little room the transaction has.
        walking.stream().findFirst().ifPresent(topics -> {
            Walk walk = requireNonNull(walks.get(topics));
            search.walked = topics;
            search.page =
                    store.waits().onTopics(List.of(topics.get(walk.topic())), walk.afterTask(), budget.batch()).stream()
                            .map(WaitRow::taskId)
                            .toList();
            search.taskIds.addAll(search.page);
        });
        if (!others.isEmpty()) {
            findTogether(search, others);
        }
        return search;
    }

    /** Takes as many results from the head of the line as it can read all waits of. If the first has too many, that gets a walk. */
    private void findTogether(Search search, List<Fresh> fresh) {
        Map<List<Long>, List<Fresh>> alike = fresh.stream()
                .collect(Collectors.groupingBy(ResultWaiters::topics, LinkedHashMap::new, Collectors.toList()));
        Function<List<Long>, Instant> place = topics -> places.getOrDefault(
                topics, requireNonNull(alike.get(topics)).get(0).stamp());
        List<List<Long>> line =
                alike.keySet().stream().sorted(Comparator.comparing(place)).toList();
        int count = line.size();
        List<WaitRow> waits = waitsOn(line);
        while (waits.size() > budget.batch() && count > 1) {
            count /= 2;
            waits = waitsOn(line.subList(0, count));
        }
        search.narrowed = count < line.size();
        if (search.narrowed) {
            sendToTheBack(line, count, place);
        }
        List<Fresh> results = line.stream()
                .limit(count)
                .flatMap(topics -> requireNonNull(alike.get(topics)).stream())
                .toList();
        Map<Long, List<Long>> byTopic = waits.stream()
                .collect(Collectors.groupingBy(
                        WaitRow::topic, Collectors.mapping(WaitRow::taskId, Collectors.toList())));
        // A member whose name has succeeded is dropped. Its result stays fresh until none is left.
        Map<Long, QualifiedName> namesakes = store.members()
                .unheld(
                        results.stream()
                                .map(Fresh::row)
                                .filter(row -> row.outcome() == ResultRow.Ending.SUCCEEDED)
                                .toList(),
                        budget.batch());
        search.taskIds.addAll(new TreeSet<>(namesakes.keySet()));
        waits.forEach(wait -> search.taskIds.add(wait.taskId()));
        Set<QualifiedName> taken = new HashSet<>(namesakes.values());
        for (Fresh result : results) {
            if (taken.contains(result.row().key()) || namesakes.size() == budget.batch()) {
                continue;
            }
            if (waits.size() > budget.batch()) {
                search.beginWalk(result);
            } else {
                search.complete.put(
                        result,
                        topics(result).stream()
                                .flatMap(topic -> byTopic.getOrDefault(topic, List.of()).stream())
                                .toList());
            }
        }
    }

    /** The first so many have had their turn, so a locked waiter of theirs holds up no others. The rest keep their places. */
    private void sendToTheBack(List<List<Long>> line, int count, Function<List<Long>, Instant> place) {
        Instant back = place.apply(line.get(line.size() - 1)).plus(1, ChronoUnit.MICROS);
        for (int i = 0; i < line.size(); i++) {
            Instant next = i < count ? back : place.apply(line.get(i));
            places.remove(line.get(i));
            places.put(line.get(i), next);
        }
        forgetOldest(places, ResultTable.FRESH_REACH * budget.batch());
    }

    private static void forgetOldest(Map<?, ?> entries, int keep) {
        while (entries.size() > keep) {
            entries.remove(entries.keySet().iterator().next());
        }
    }

    /** One more than a batch shows that there are too many. */
    private List<WaitRow> waitsOn(List<List<Long>> topics) {
        return store.waits()
                .onTopics(topics.stream().flatMap(List::stream).collect(Collectors.toSet()), 0, budget.batch() + 1);
    }

    /**
     * Call it in the transaction that has judged these tasks. Returns whether it has got any further.
     *
     * @param putOff the tasks that it had no room for. Those ahead of them may go on waiting, and must not take the room again.
     */
    boolean settle(Search search, Set<Long> judged, Set<Long> putOff) {
        List<ResultRow> done = new ArrayList<>();
        search.complete.forEach((result, ids) -> {
            if (judged.containsAll(ids)) {
                done.add(result.row());
            } else if (ids.stream().anyMatch(putOff::contains)) {
                search.beginWalk(result);
            }
        });
        List<Long> walked = search.walked;
        if (walked != null) {
            Walk walk = requireNonNull(walks.get(walked));
            List<Long> reached =
                    search.page.stream().takeWhile(id -> !putOff.contains(id)).toList();
            boolean whole = walk.whole() && judged.containsAll(reached);
            Walk next = reached.size() < search.page.size() || reached.size() == budget.batch()
                    ? new Walk(
                            walk.results(),
                            walk.topic(),
                            reached.isEmpty() ? walk.afterTask() : reached.get(reached.size() - 1),
                            whole)
                    : walk.topic() + 1 < walked.size() ? new Walk(walk.results(), walk.topic() + 1, 0, whole) : null;
            search.walks.put(walked, next);
            search.moved |= next != null;
            if (next == null && whole) {
                walk.results().stream().filter(search.locked::contains).forEach(result -> done.add(result.row()));
            }
        }
        if (!done.isEmpty()) {
            store.results().settle(done);
        }
        search.more = done.size() == budget.batch() || (search.narrowed && !done.isEmpty());
        search.moved |= !done.isEmpty();
        return search.moved;
    }

    /** Call it only once the transaction is known to have committed. */
    void committed(Search search) {
        search.walks.forEach((topics, walk) -> {
            walks.remove(topics);
            if (walk != null) {
                walks.put(topics, walk);
            }
        });
        forgetOldest(walks, budget.batch());
        from = search.moved || search.lastStamp.equals(Instant.EPOCH)
                ? Instant.EPOCH
                : search.lastStamp.plus(1, ChronoUnit.MICROS);
    }
}
