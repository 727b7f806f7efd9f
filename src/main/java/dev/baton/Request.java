package dev.baton;

import static java.util.Objects.requireNonNullElse;

import dev.baton.admin.Commands;
import java.time.Duration;

/** A command that has been committed to {@code baton_commands}. It is carried out whether or not anybody waits. */
public final class Request {
    private final Commands commands;
    private final long id;

    Request(Commands commands, long id) {
        this.commands = commands;
        this.id = id;
    }

    /**
     * Identifies the command.
     *
     * @return the id of its row
     */
    public long id() {
        return id;
    }

    /**
     * Waits until the coordinator has carried the command out. That is before a run that it asks for has ended.
     *
     * @param timeout how long to wait at most
     * @return what happened, in words
     * @throws BatonException if the command failed; or if no node is up or the time ran out, and then it stays
     * @throws InterruptedException if the thread is interrupted
     */
    public String await(Duration timeout) throws InterruptedException {
        Commands.Report report = commands.await(id, timeout, progress -> {});
        String result = requireNonNullElse(report.result(), report.status());
        if (report.failed()) {
            throw new BatonException(result);
        }
        return result;
    }
}
