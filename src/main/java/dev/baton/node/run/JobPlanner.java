package dev.baton.node.run;

import dev.baton.model.JobSource;
import dev.baton.model.Placement;
import dev.baton.model.ReadyJobs;
import dev.baton.model.Scope;
import dev.baton.node.base.NodeConfig;
import dev.baton.protocol.StartOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Which ready jobs to take, by the {@link StartOrder}. Use it only under the {@link Dispatcher}'s lock. */
record JobPlanner(NodeConfig config, RunQueue queue, PayloadBudget payloads) {
    /**
     * How many jobs to take from each of these sources: those that would start in the next moment.
     *
     * @param heads by rank, and then in the order of their turns
     */
    Map<JobSource, Integer> plan(List<ReadyJobs> heads, long nanos) {
        forEachJobLine(heads, (line, ready) -> line.counted(ready, nanos));
        Map<String, Integer> ending = new HashMap<>();
        queue.lines().stream()
                .filter(line -> line.kind != WaitingLine.Kind.SERVICES)
                .forEach(line -> ending.merge(line.handler, line.endingSoon(nanos), Integer::sum));
        int threads = queue.freeThreads()
                + ending.values().stream().mapToInt(Integer::intValue).sum();
        Map<WaitingLine, List<Slot>> gated = queue.gates.jobsAboutToPass();
        List<StartOrder.Line<WaitingLine.Source>> parts = new ArrayList<>();
        Map<JobSource, Integer> wanted = new LinkedHashMap<>();
        for (WaitingLine line : queue.lines()) {
            if (line.kind != WaitingLine.Kind.SERVICES) {
                parts.add(line.soon(
                        nanos,
                        queue.spare(line, nanos),
                        queue.room(line.handler, ending.getOrDefault(line.handler, 0)),
                        payloads.jobsThatFit(line.key),
                        gated.getOrDefault(line, List.of())));
            }
        }
        StartOrder<WaitingLine.Source> order = new StartOrder<>(parts, heads.isEmpty() ? 0 : threads);
        int room = config.budget().batch();
        for (WaitingLine.Source next = order.next(); next != null && room > 0; next = order.next()) {
            if (next.ready() != null) {
                wanted.merge(next.ready(), 1, Integer::sum);
                room--;
            }
        }
        // A thread that is kept free for a job must get it, whatever the estimates say.
        // That job may be of any source in its line: the first can turn out to be blocked.
        heads.stream()
                .filter(head -> queue.jobs(head.source()).promised > 0)
                .forEach(head -> wanted.putIfAbsent(head.source(), 1));
        heads.forEach(head -> queue.jobs(head.source()).promised = 0);
        return wanted;
    }

    /** Takes note of the ready jobs that are left after some were taken. */
    void left(List<ReadyJobs> heads, long nanos) {
        forEachJobLine(heads, (line, ready) -> line.left(ready, nanos));
    }

    private void forEachJobLine(List<ReadyJobs> heads, BiConsumer<WaitingLine, List<ReadyJobs>> action) {
        Map<WaitingLine, List<ReadyJobs>> byLine = new HashMap<>();
        for (ReadyJobs head : heads) {
            WaitingLine line = queue.jobs(head.source());
            byLine.computeIfAbsent(line, key -> new ArrayList<>()).add(head);
        }
        queue.lines().stream()
                .filter(line -> line.kind == WaitingLine.Kind.JOBS)
                .forEach(line -> action.accept(line, byLine.getOrDefault(line, List.of())));
    }

    /** Whether a thread is kept free for a job that is not taken yet. */
    boolean awaitsJobs() {
        return queue.waitingForThreads() > 0 && queue.lines().stream().anyMatch(line -> line.promised > 0);
    }

    /** Whether some line has ready jobs, and few of them here. */
    boolean runsLow() {
        return queue.lines().stream().anyMatch(WaitingLine::runsLow);
    }

    /**
     * How many one-offs of a handler and queue to take outside the {@link #plan}: enough for the threads that are free or about to be, and one.
     *
     * @param gated how many wait at the gates that these must pass
     */
    int room(String handler, String queueName, int gated, long nanos) {
        JobSource source = new JobSource(new Placement(handler, null, null), queueName);
        WaitingLine line = queue.jobs(source);
        int ending = line.endingSoon(nanos);
        long threads = Math.max(0, Math.min(queue.freeThreads() + ending, queue.room(handler, ending))) + 1L;
        long ahead = Math.min(
                threads * Math.max(1, inAMoment(source)), config.budget().jobs());
        int waiting = line.due.size() + gated;
        return (int) Math.max(waiting == 0 ? 1 : 0, Math.min(ahead - waiting, payloads.jobsThatFit(line.key)));
    }

    /** How many one-offs of a source one thread gets through in a moment; none until one has run. */
    int inAMoment(JobSource source) {
        return (int) Math.min(config.budget().jobs(), queue.jobs(source).inAMoment());
    }

    /** How many one-offs of each key are running. */
    Map<Scope, Integer> runningByKey() {
        Map<Scope, Integer> running = new HashMap<>();
        queue.lines().stream()
                .filter(line -> line.kind == WaitingLine.Kind.JOBS)
                .flatMap(WaitingLine::runningKeys)
                .forEach(key -> running.merge(key, 1, Integer::sum));
        return running;
    }
}
