package dev.baton.node.flows;

import static java.util.Objects.requireNonNull;

import dev.baton.flow.Cycles;
import dev.baton.flow.FlowLimits;
import dev.baton.flow.Needs;
import dev.baton.model.Budget;
import dev.baton.model.QualifiedName;
import dev.baton.model.TaskRow;
import dev.baton.model.Timings;
import dev.baton.model.UnfinishedMember;
import dev.baton.node.base.DbClock;
import dev.baton.protocol.Reviews;
import dev.baton.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Looks for cycles when a member begins to wait for another that is waiting too. It then reads all the waiting members of the flow. */
final class CycleFinder {
    static final String TOO_LARGE =
            "flow: it is over the limit of 250,000 members that wait at one time, or of 16 Mi characters in their names and needs";

    private final Budget budget;
    private final Store store;
    private final DbClock clock;

    /** Members that were found in a cycle, and are not yet invalid. One that is forgotten is found when the others are checked. */
    private final Set<Long> suspects = new LinkedHashSet<>();

    /**
     * New or edited members of a large flow that its last reading found in no cycle, each with the time of that write. Without this,
     * a flow would be read again for every batch of its members. A later cycle is found from the member that closes it.
     */
    private final Map<Long, Instant> cleared = new HashMap<>();

    private final Set<String> tooLarge = new HashSet<>();
    private long readAt;

    CycleFinder(Budget budget, Store store, DbClock clock) {
        this.budget = budget;
        this.store = store;
        this.clock = clock;
    }

    /** The next of the members that should be judged again. */
    List<Long> suspects() {
        if (clock.passed(readAt, Timings.REMINDER)) {
            cleared.clear();
            tooLarge.clear();
        }
        return suspects.stream().limit(budget.batch()).toList();
    }

    /** These have had their turn. */
    void forget(Collection<Long> ids) {
        ids.forEach(suspects::remove);
    }

    /** Why those of some waiting members are invalid that are, by id. */
    Map<Long, String> faults(List<Reviews.Reviewed> waiting) {
        List<TaskRow> doubtful = waiting.stream()
                .filter(this::isDoubtful)
                .map(Reviews.Reviewed::row)
                .toList();
        if (doubtful.isEmpty()) {
            return Map.of();
        }
        Set<QualifiedName> unmet = store.members()
                .withUnmetNeeds(doubtful.stream().flatMap(CycleFinder::names).collect(Collectors.toSet()));
        Map<Batches, Boolean> batches = new HashMap<>();
        Map<String, List<TaskRow>> byFlow = doubtful.stream()
                .filter(row -> names(row).anyMatch(unmet::contains) || needsWaitingBatch(row, batches))
                .collect(Collectors.groupingBy(
                        row -> row.definition().flow().strip(), TreeMap::new, Collectors.toList()));
        Map<Long, String> faults = new HashMap<>();
        Map<Long, String> found = new LinkedHashMap<>();
        FlowReader reader = new FlowReader(found);
        List<String> toRead = byFlow.keySet().stream()
                .filter(flow -> !tooLarge.contains(flow))
                .toList();
        if (!toRead.isEmpty()) {
            store.members().visitUnmet(toRead, reader::add);
            reader.finish();
        }
        for (Reviews.Reviewed task : waiting) {
            long id = task.row().id();
            String flow = task.row().definition().flow().strip();
            String fault = tooLarge.contains(flow) && byFlow.containsKey(flow) ? TOO_LARGE : found.get(id);
            if (fault != null) {
                faults.put(id, fault);
            }
        }
        reader.stillActive.stream()
                .filter(id -> !faults.containsKey(id))
                .limit(Math.max(0, budget.remembered() - suspects.size()))
                .forEach(suspects::add);
        return faults;
    }

    private record Batches(String flow, List<String> starts) {}

    /** Most batches have no member that waits. Asking first saves reading a large flow for each of its many small batches. */
    private boolean needsWaitingBatch(TaskRow row, Map<Batches, Boolean> known) {
        List<String> starts = Needs.parse(row.definition().needs()).batches();
        return !starts.isEmpty()
                && known.computeIfAbsent(
                        new Batches(row.definition().flow().strip(), starts),
                        some -> store.members().hasUnmetNeeds(some.flow(), starts));
    }

    private boolean isDoubtful(Reviews.Reviewed task) {
        TaskRow row = task.row();
        if (suspects.contains(row.id()) || !row.state().review().active()) {
            return true;
        }
        if (!task.stored().review().edited()) {
            return row.state().needs().waitingSince() == null;
        }
        Instant editedAt = cleared.remove(row.id());
        return editedAt == null || !editedAt.equals(row.definition().editedAt());
    }

    private static Stream<QualifiedName> names(TaskRow row) {
        String flow = row.definition().flow().strip();
        return Needs.parse(row.definition().needs()).names().stream().map(name -> new QualifiedName(flow, name));
    }

    /** Has one flow in memory at a time. */
    private final class FlowReader {
        private final Map<Long, String> found;
        /** Those of them that are not invalid yet. */
        private final List<Long> stillActive = new ArrayList<>();

        private String flow = "";
        private final List<UnfinishedMember> members = new ArrayList<>();
        private long characters;

        FlowReader(Map<Long, String> found) {
            this.found = found;
        }

        boolean add(String of, UnfinishedMember member) {
            if (!of.equals(flow)) {
                finish();
                flow = of;
            }
            members.add(member);
            characters += member.name().length() + member.needs().length();
            if (members.size() <= FlowLimits.WAITING_MEMBERS && characters <= FlowLimits.WAITING_CHARACTERS) {
                return true;
            }
            readAt = clock.nanos();
            tooLarge.add(flow);
            members.clear();
            return false;
        }

        void finish() {
            Map<String, List<String>> needs = members.stream()
                    .collect(Collectors.groupingBy(
                            member -> member.name().strip(),
                            Collectors.mapping(UnfinishedMember::needs, Collectors.toList())));
            Map<String, List<String>> cycles =
                    Cycles.among(needs.keySet(), name -> Needs.ofAll(requireNonNull(needs.get(name))));
            boolean large = members.size() > budget.batch();
            if (large) {
                readAt = clock.nanos();
                if (cleared.size() + members.size() > FlowLimits.WAITING_MEMBERS) {
                    cleared.clear();
                }
            }
            Map<String, String> errors = new HashMap<>();
            for (UnfinishedMember member : members) {
                List<String> cycle = cycles.get(member.name().strip());
                cleared.remove(member.id());
                if (cycle != null && Cycles.leadInto(cycle, member.name().strip(), Needs.ifValid(member.needs()))) {
                    found.put(member.id(), errors.computeIfAbsent(cycle.get(0), first -> Cycles.error(cycle)));
                    if (!member.invalid()) {
                        stillActive.add(member.id());
                    }
                } else if (large && member.editedAt() != null) {
                    cleared.put(member.id(), member.editedAt());
                }
            }
            members.clear();
            characters = 0;
        }
    }
}
