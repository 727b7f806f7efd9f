package dev.baton.model;

/**
 * How much a node takes on at a time. It is handed in, so that the simulator can fill every batch with a few rows.
 *
 * @param batch the most rows that a duty writes in one transaction
 * @param dueRows the most rows that one poll lists, and so keeps in memory, besides those that are running
 * @param payloadBytes how much of long payloads may wait in memory for a thread
 */
public record Budget(int batch, int dueRows, long payloadBytes) {
    private static final int SPARE_ONE_IN = 20;

    /** What a node takes on in a heap of so many bytes. A due row needs about 2 KiB, and as much again while it is read. */
    public static Budget forHeap(long bytes) {
        return new Budget(999, (int) Math.min(30_000, bytes / 8192), bytes / 8);
    }

    /** The threads that one kind of work leaves for others: one in twenty, rounded up if its runs are slow, and else down. */
    public static int spareThreads(int threads, boolean slow) {
        return (threads + (slow ? SPARE_ONE_IN - 1 : 0)) / SPARE_ONE_IN;
    }

    /** The payloads, checkpoints and output of the rows that one transaction writes. The server logs each row twice over. */
    public long batchBytes() {
        return Math.min(8L << 20, payloadBytes / 4 + 1);
    }

    /** The due rows that are worth listing for a node that can start only so many runs from one poll to the next. */
    public int dueRowsFor(long starts) {
        return dueRowsWithin(2 * starts);
    }

    /** So many due rows, but no fewer than any poll may list, and no more than {@link #dueRows}. */
    public int dueRowsWithin(long rows) {
        return (int) Math.min(dueRows, Math.max(rows, Math.max(unstoredResults(), dueRows / 5)));
    }

    /** Standing tasks whose next runs a node remembers. */
    public int nextRuns() {
        return dueRows / 2;
    }

    /** Those of them that a poll adds to its own when it overflows. */
    public int shortLineRows() {
        return dueRows / 8;
    }

    /** Whether so many jobs at once are a backlog, of which it does not matter which node has which. */
    public boolean isMany(int jobs) {
        return jobs > 1 && 4L * jobs >= batch;
    }

    /** Results that may wait to be stored. At so many, no more runs start. */
    public int unstoredResults() {
        return 6 * batch;
    }

    /** The same, in bytes of output, payloads and checkpoints. */
    public long unstoredBytes() {
        return Math.min(2 * batchBytes(), payloadBytes / 2 + 1);
    }

    /** Results that are stored in one transaction, besides later ones of the same tasks. */
    public int results() {
        return 4 * batch;
    }

    /** Names whose results one transaction reads to judge members, besides those of the last member. */
    public int needs() {
        return 10 * batch;
    }

    /** Runs whose new output is stored in one go, and whose output is swept away in one go once they have ended. */
    public int printingRuns() {
        return 2 * batch;
    }

    /** Marks that one node may have open. */
    public int openMarks() {
        return 3 * batch;
    }

    /** One-offs of a queue that a node counts before it takes its share, and the most that it takes ahead of its threads. */
    public int jobs() {
        return 2 * batch;
    }

    /** Ready lists that a node keeps in mind, to give their keys turns. */
    public int lists() {
        return 4 * batch;
    }

    /** Keys of a queue that a node looks at in one round, while it finds them blocked. */
    public int keysInALook() {
        return Math.max(8, batch);
    }

    /** Jobs that a node reads in one go to find ready lists. */
    public int listPage() {
        return Math.max(4, batch / 5);
    }

    /** Queues of one handler whose jobs a node chooses among in one round. Those that have waited longest come first. */
    public int queues() {
        return Math.max(2, batch / 16);
    }

    /** Free standing tasks of a queue that a node counts before it takes its share. */
    public int freeTasks() {
        return 4 * batch;
    }

    /** Due runs that a node looks at to see whether it is short of threads. */
    public int foreseenRuns() {
        return 4 * batch;
    }

    /** A node with no more tasks than this has them all read, so that balance can pick by their schedules. */
    public int comparedTasks() {
        return 10 * batch;
    }

    /** But only if the cluster has no more than this, since a node that joins takes a few tasks from every other. */
    public int comparedTasksInAll() {
        return 5 * comparedTasks();
    }

    /** Marked or edited rows that a node lists between two polls. */
    public int flagged() {
        return 5 * batch;
    }

    /** Tasks of one handler that wait to have their payloads checked. Only their ids are in memory. */
    public int checks() {
        return 50 * batch;
    }

    /** Leases that one search finds to renew. The search is costly, so one serves many batches. */
    public int renewals() {
        return 50 * batch;
    }

    /** Runs or events that are pruned in one transaction. */
    public int prunedRows() {
        return 2 * batch;
    }

    /** Runs or events that one statement counts, or searches for those to prune. */
    public int historySpan() {
        return 10 * batch;
    }

    /** Tasks that one pass over the history, or over the commands, keeps notes on. */
    public int remembered() {
        return 100 * batch;
    }
}
