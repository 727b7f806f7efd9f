package dev.baton;

import dev.baton.model.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run of a task, as its {@link Handler} sees it. It is good until the handler returns. */
public interface Run {
    /** {@return the id of the task's row} */
    long taskId();

    /** {@return the task's name, or null if it has none} */
    @Nullable
    String taskName();

    /** {@return the name of the node that runs it} */
    String node();

    /** {@return the task's payload; empty if it has none} */
    String payload();

    /**
     * Reads the payload as JSON. Properties that the type lacks are ignored, so that old nodes can run new tasks.
     *
     * @param <T> the payload's type
     * @param type a record or bean
     * @return the value
     * @throws IllegalArgumentException if the payload is not JSON of that shape
     */
    default <T> T payload(Class<T> type) {
        return Json.read(payload(), type);
    }

    /** {@return the instant that this run serves, which is the same for every attempt at it} */
    Instant scheduledAt();

    /** {@return which attempt at its instant this is, from 1} */
    int attempt();

    /** {@return which shard of its name the task is, from 0} */
    int shard();

    /** {@return how many shards its name has} */
    int shards();

    /**
     * {@return the fencing token} It rises whenever the task gets a holder, so a system that keeps the highest epoch
     * per {@link #taskId()} can refuse the writes of a former one.
     */
    long epoch();

    /**
     * {@return whether the run should end now} The causes are a timeout, a cancel, a deleted row, a node that stops or
     * loses its lease and, for a service, a move, an edit or a pause. The handler's thread is interrupted too: at once,
     * or for a service halfway to its deadline.
     */
    boolean stopRequested();

    /**
     * Waits for the stop signal: a sleep that ends early when the run should.
     *
     * @param timeout the longest wait
     * @return whether the run should end now
     * @throws InterruptedException if the thread is interrupted first
     */
    boolean awaitStop(Duration timeout) throws InterruptedException;

    /**
     * Has an action called, on another thread, when the stop signal comes; or at once if it has come. Use it to end a
     * call that ignores interrupts.
     *
     * @param action for example, closing a socket
     */
    void onStop(Runnable action);

    /**
     * {@return how long the run may go on for certain} Each heartbeat extends it, until the stop signal sets a
     * deadline. Past it, the task may start on another node.
     */
    Duration timeLeft();

    /** {@return the checkpoint that this task last saved, in any run and on any node} */
    Optional<String> checkpoint();

    /**
     * Saves a checkpoint now, apart from {@link #connection()}'s transaction and whatever the outcome of the run.
     *
     * @param checkpoint up to 1 MiB of text
     * @throws BatonException if this node no longer holds the task, or the database cannot be reached
     */
    void saveCheckpoint(String checkpoint);

    /**
     * Gives a connection whose work commits together with this run's success, and so happens exactly once; on any other
     * outcome it is rolled back. Baton commits and closes it: {@code close} does nothing, and {@code commit}, {@code
     * rollback} and {@code setAutoCommit(true)} are refused.
     *
     * @return the same connection at each call
     * @throws SQLException if the data source has none to give
     */
    Connection connection() throws SQLException;

    /**
     * Adds a line to the run's output in the history. Past 64 KiB, the head and the tail are kept.
     *
     * @param text the line
     */
    void output(String text);
}
