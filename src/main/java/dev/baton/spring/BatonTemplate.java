package dev.baton.spring;

import dev.baton.BatonException;
import dev.baton.Enqueued;
import dev.baton.Task;
import dev.baton.Tasks;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Enqueues tasks in Spring's current transaction. It depends on no handler, so any bean can have it injected. */
public class BatonTemplate {
    private final Tasks tasks;
    private final DataSource dataSource;

    BatonTemplate(Tasks tasks, DataSource dataSource) {
        this.tasks = tasks;
        this.dataSource = dataSource;
    }

    /**
     * Adds a task, unless its name is taken. In a transaction, the task runs only if that commits. Outside one, and in
     * a listener that follows its end, the task is committed at once.
     *
     * @param task usually a one-off
     * @return what became of it
     * @throws IllegalStateException if the current transaction is not on Baton's data source
     */
    public Enqueued enqueue(Task task) {
        return enqueue(List.of(task)).get(0);
    }

    /**
     * As {@link #enqueue(Task)}, for many tasks, with few statements.
     *
     * @param batch usually one-offs
     * @return what became of each, in order
     */
    public List<Enqueued> enqueue(Collection<Task> batch) {
        // A transaction that has ended still counts as active while its listeners run, but takes no synchronization.
        boolean open = TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
        return open ? tasks.enqueue(transactionConnection(), batch) : tasks.enqueue(batch);
    }

    private Connection transactionConnection() {
        try {
            if (TransactionSynchronizationManager.getResource(dataSource) instanceof ConnectionHolder holder
                    && !holder.getConnection().getAutoCommit()) {
                return holder.getConnection();
            }
        } catch (SQLException e) {
            throw new BatonException("the transaction's connection cannot be used: " + e.getMessage(), e);
        }
        throw new IllegalStateException("the current transaction is not on Baton's data source, so a task cannot join"
                + " it; tasks().enqueue commits one apart from it");
    }

    /** {@return every other way to change and command tasks; these join no transaction of Spring's} */
    public Tasks tasks() {
        return tasks;
    }

    DataSource dataSource() {
        return dataSource;
    }
}
