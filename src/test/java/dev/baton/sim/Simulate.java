package dev.baton.sim;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The program behind {@code scripts/simulate}. */
@Command(
        name = "scripts/simulate",
        description = "Runs simulated clusters through faults, and checks Baton's promises.",
        sortOptions = false,
        showDefaultValues = true)
public final class Simulate implements Callable<Integer> {
    private static final int TRACE_TAIL = 40;
    private static final long PROGRESS_NANOS = 30 * Timeline.SECOND;

    @Option(names = "--seeds", description = "How many seeds to run.")
    long seeds = 1000;

    @Option(names = "--from", description = "The first seed.")
    long from = 1;

    @Option(
            names = "--seed",
            description =
                    "Replays one seed, and prints its whole trace. Use the same version of Java, whose hash tables decide some orders.")
    Long seed;

    @Option(names = "--nodes", description = "The size of each cluster; 0 leaves it to the seed.")
    int nodes;

    @Option(names = "--steady", description = "Runs only seeds that have a steady load and no faults.")
    boolean steady;

    @Option(names = "--limits", description = "Runs only seeds that have queues, keys and limits.")
    boolean limits;

    @Option(names = "--flows", description = "Runs only seeds that have flows.")
    boolean flows;

    @Option(names = "--threads", description = "How many seeds run at once.")
    int threads = Runtime.getRuntime().availableProcessors();

    @Option(names = "--failures", description = "Stops after so many seeds have failed.")
    int mostFailures = 1;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    private final Map<String, Long> totals = new TreeMap<>();
    private final long began = System.nanoTime();
    private long reportedAt = began;
    private long next;
    private long taken;
    private long done;
    private int failures;

    public static void main(String[] args) {
        System.exit(new CommandLine(new Simulate()).execute(args));
    }

    @Override
    public Integer call() throws InterruptedException {
        if (seeds < 1 || threads < 1 || mostFailures < 1 || nodes < 0) {
            System.err.println("--seeds, --threads and --failures must be 1 or more, and --nodes 0 or more.");
            return 2;
        }
        if (steady && nodes != 0) {
            System.err.println("A steady seed chooses its own nodes, so --steady does not go with --nodes.");
            return 2;
        }
        if ((limits || flows) && (steady || nodes != 0)) {
            System.err.println(
                    "A seed with limits or flows has faults and chooses its own nodes, so it goes with neither --steady nor --nodes.");
            return 2;
        }
        next = from;
        LoggedErrors errors = new LoggedErrors();
        try (errors) {
            if (seed != null) {
                World world = Simulation.run(seed, nodes, true);
                world.summary.forEach(System.out::println);
                world.trace.forEach(System.out::println);
                return world.violation == null ? 0 : 1;
            }
            List<Thread> workers =
                    Stream.generate(() -> new Thread(this::work)).limit(threads).toList();
            workers.forEach(Thread::start);
            for (Thread worker : workers) {
                worker.join();
            }
        }
        totals.forEach((what, count) -> System.out.printf(Locale.ROOT, "%,14d  %s%n", count, what));
        report();
        return failures == 0 && done == seeds ? 0 : 1;
    }

    private void work() {
        for (Long mine = take(); mine != null; mine = take()) {
            add(mine, Simulation.run(mine, nodes, false));
        }
    }

    private synchronized Long take() {
        if (taken >= seeds || failures >= mostFailures) {
            return null;
        }
        while ((steady && !SteadySimulation.isDrawnFor(next))
                || (limits && !Tenants.areDrawnFor(next))
                || (flows && !FlowUsers.areDrawnFor(next))) {
            next++;
        }
        taken++;
        return next++;
    }

    private synchronized void add(long finished, World world) {
        done++;
        world.totals.forEach((what, count) -> totals.merge(what, count, Long::sum));
        if (world.violation != null) {
            failures++;
            System.out.println(explain(world, finished, nodes));
        }
        if (System.nanoTime() - reportedAt > PROGRESS_NANOS) {
            report();
        }
    }

    private void report() {
        reportedAt = System.nanoTime();
        System.out.printf(
                Locale.ROOT,
                "%,d of %,d seeds from %d, %d failed, in %.1f s%n",
                done,
                seeds,
                from,
                failures,
                (reportedAt - began) / 1e9);
    }

    /** Unless the failed seed has a summary, plays it again, this time with a trace. */
    static String explain(World world, long seed, int nodes) {
        List<String> lines = world.summary;
        if (lines.isEmpty()) {
            List<String> trace = Simulation.run(seed, nodes, true).trace;
            lines = trace.subList(Math.max(0, trace.size() - TRACE_TAIL), trace.size());
        }
        return String.join("\n", lines)
                + "\nSeed " + seed + " violates " + world.violation.check() + ": " + world.violation.detail()
                + "\nReplay it with: scripts/simulate --seed " + seed + (nodes == 0 ? "" : " --nodes " + nodes) + "\n";
    }
}
