package dev.baton.sim;

import dev.baton.model.Definition;
import dev.baton.model.Progress;
import dev.baton.model.TaskState;
import dev.baton.model.UserColumn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A row that a user inserted: what was asked for, how its handler behaves, and what that handler has done. */
final class SimTask {
    /** What kind of schedule it has. */
    enum Kind {
        RECURRING,
        AFTER,
        SERVICE,
        ONE_OFF
    }

    /**
     * How its handler behaves until the calm.
     *
     * @param longest the most that a run takes, in milliseconds
     * @param slowToStop whether it goes on for seconds after a stop signal, though never past the time that it has left
     */
    record Behaviour(int shortest, int longest, double failure, boolean transactional, boolean slowToStop) {
        Behaviour(int longest, double failure, boolean transactional, boolean slowToStop) {
            this(0, longest, failure, transactional, slowToStop);
        }

        /** Its runs all succeed, and take between so many milliseconds. */
        static Behaviour taking(int shortest, int longest) {
            return new Behaviour(shortest, longest, 0, false, false);
        }
    }

    /**
     * A committed definition. Its payload begins with the index of the version that last changed the payload, which
     * every edit does but some of a one-off.
     *
     * @param timing the index of the version that last changed the schedule or the pause
     */
    record Version(Definition definition, Kind kind, int timing, Instant committedAt) {}

    final long id;

    final Behaviour behaviour;
    final List<Version> versions = new ArrayList<>();
    final List<SimRun> runs = new ArrayList<>();
    /** The instants that {@code run} has asked for, with the id of each command. */
    final Map<Instant, Long> requests = new LinkedHashMap<>();

    Kind kind;
    /** What its handler does first. */
    List<Act> script = List.of();

    /** The members that its handler inserts. */
    List<MemberPlan> spawns = List.of();

    /** The epochs whose holder lost the row because its lease had run out. */
    final Set<Long> lapsedEpochs = new HashSet<>();

    /** Whether it is a member that was skipped or dropped, and rightly so. */
    boolean unrun;

    Instant deletedAt;
    boolean cancelled;
    boolean retried;

    /** Whether a handler has refused its payload. */
    boolean refused;

    /** An edit that ends a refusal sets the next run afresh. These are such edits' times, by the first instant dropped. */
    final Map<Instant, Instant> mended = new LinkedHashMap<>();

    /** Whether it was under the claim of a node that died. */
    boolean forfeited;

    /** Whether it is there to overload the cluster. */
    boolean extra;

    /** Whether its run goes on until it is let go. */
    boolean endless;

    /** Whether a user has left a transaction open on its row. */
    boolean heldOpen;

    /** Whether, after that, a holder has left without releasing it. */
    boolean leftLocked;

    /** When it was last taken after a time in which no node that could run it was up. */
    Instant downUntil = Instant.MIN;

    SimTask(long id, Kind kind, Behaviour behaviour) {
        this.id = id;
        this.kind = kind;
        this.behaviour = behaviour;
    }

    void define(Definition d, Kind as, Instant now) {
        kind = as;
        boolean same = !versions.isEmpty()
                && Objects.equals(d.schedule(), definition().schedule())
                && d.paused() == definition().paused();
        versions.add(new Version(d, as, same ? last().timing() : versions.size(), now));
    }

    /** The index of the last version that has these values. */
    int versionOf(Definition d) {
        return versions.stream()
                .map(version -> version.definition().values())
                .toList()
                .lastIndexOf(d.values());
    }

    /** For a one-off, this tells one job from another. */
    static int job(Definition d) {
        return Integer.parseInt(d.payloadOrEmpty().strip());
    }

    /** The instant that the row's next run is for, if it has one. */
    static Instant owed(TaskState row) {
        Progress progress = row.unparked().progress();
        return progress.retryOf() == null ? progress.nextRunAt() : progress.retryOf();
    }

    boolean droppedByMending(Instant instant) {
        return mended.entrySet().stream()
                .anyMatch(gap -> !instant.isBefore(gap.getKey()) && !instant.isAfter(gap.getValue()));
    }

    boolean hasNewFormat() {
        return definition().payloadOrEmpty().endsWith(TaskGenerator.NEW_FORMAT);
    }

    boolean changedKind() {
        return versions.stream().anyMatch(version -> version.kind() != kind);
    }

    Version last() {
        return versions.get(versions.size() - 1);
    }

    Definition definition() {
        return last().definition();
    }

    /** Null if it is no member. */
    String memberName() {
        return !definition().member()
                ? null
                : definition().name() == null ? toString() : definition().name();
    }

    boolean atMostOnce() {
        return definition().get(UserColumn.DELIVERY).equals("at_most_once");
    }

    boolean invalid() {
        return TaskGenerator.INVALID_SCHEDULE.equals(definition().schedule());
    }

    @Override
    public String toString() {
        return "#" + id;
    }
}
