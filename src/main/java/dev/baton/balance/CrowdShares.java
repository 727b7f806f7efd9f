package dev.baton.balance;

import dev.baton.model.Crowd;
import dev.baton.model.MovableTask;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Keeps balance from moving a task to where its run would wait longer for a thread. Balance goes by capacity, but a crowd
 * that fills every thread ends soonest if it is shared by threads: of 48 runs, 8 for a node with 2 threads and 40 for one
 * with 10. It counts each move that it allows.
 */
public final class CrowdShares {
    /** A node's threads, and its crowds by name. */
    public record Node(int threads, Map<String, Crowd> crowds) {}

    private record Share(String node, String crowd) {}

    private final Function<String, Node> reader;
    private final Instant now;
    private final Map<String, Node> nodes = new HashMap<>();
    private final Map<Share, Double> movedMillis = new HashMap<>();
    private final Map<Share, Integer> gained = new HashMap<>();

    /** The reader is asked once for a node, and only about a task that has run or is due. */
    public CrowdShares(Function<String, Node> reader, Instant now) {
        this.reader = reader;
        this.now = now;
    }

    /** Whether the task may move: it would start promptly, or its crowd would end sooner there than it does now. */
    public boolean allows(MovableTask task, String from, String to) {
        String crowd = task.crowd();
        Integer known = task.runMillis();
        if (crowd == null || (known == null && !task.dueBy(now))) {
            return true;
        }
        Node holder = nodes.computeIfAbsent(from, reader);
        Node candidate = nodes.computeIfAbsent(to, reader);
        Crowd here = holder.crowds().getOrDefault(crowd, Crowd.NONE);
        Crowd there = candidate.crowds().getOrDefault(crowd, Crowd.NONE);
        Crowd both = here.plus(there);
        double usual = both.measured() == 0
                ? ThreadForecast.GUESS_MILLIS
                : Math.max(1, both.millis() / (double) both.measured());
        double length = known == null ? usual : Math.max(1, known);
        // A first run that has not ended may be of any length. The move must be right if it is long there and short
        // here.
        double workHere = work(here, 0, new Share(from, crowd));
        double workThere =
                work(there, Math.max(ThreadForecast.GUESS_MILLIS, Math.max(usual, length)), new Share(to, crowd));
        long tasksThere = count(there, new Share(to, crowd));
        // Quicker runs of the crowd can share a thread, but must be left one.
        long threadsTaken = Math.min(Math.round(workThere / length) + 1, tasksThere);
        // Runs that take next to no time hold nothing up, however many they are.
        double slowWorkThere = workThere - tasksThere * Weights.SAME_MILLIS;
        // Lengths vary from run to run. Without this, a tie would be decided anew at each instant.
        double clearly = length / 2 / Math.max(holder.threads(), candidate.threads());
        boolean allowed = threadsTaken < candidate.threads()
                || slowWorkThere / candidate.threads() < WaitingMoves.LEAST_GAIN_MILLIS / 2
                || (workThere + length) / candidate.threads() <= workHere / holder.threads() - clearly;
        if (allowed) {
            movedMillis.merge(new Share(from, crowd), -length, Double::sum);
            movedMillis.merge(new Share(to, crowd), length, Double::sum);
            gained.merge(new Share(to, crowd), 1, Integer::sum);
        }
        return allowed;
    }

    private long count(Crowd crowd, Share share) {
        return crowd.measured() + crowd.firstRuns() + gained.getOrDefault(share, 0);
    }

    private double work(Crowd crowd, double firstRunMillis, Share share) {
        return crowd.millis() + crowd.firstRuns() * firstRunMillis + movedMillis.getOrDefault(share, 0.0);
    }
}
