package example;

import com.mysql.cj.jdbc.MysqlDataSource;
import dev.baton.Baton;
import dev.baton.RunReport;
import dev.baton.Task;
import java.time.LocalDate;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Starts a node, runs one task and stops. */
public class Main {
    record Greeting(String name, LocalDate day) {}

    public static void main(String[] args) throws Exception {
        // A real application passes its connection pool.
        MysqlDataSource dataSource = new MysqlDataSource();
        dataSource.setUrl(System.getenv("BATON_URL"));
        dataSource.setUser(System.getenv("BATON_USER"));
        dataSource.setPassword(System.getenv("BATON_PASSWORD"));

        CompletableFuture<RunReport> first = new CompletableFuture<>();
        try (Baton baton = Baton.builder(dataSource)
                .handler("greet", Greeting.class, (run, greeting) -> run.output("Hello, " + greeting.name()))
                .listener(first::complete)
                .start()) {
            baton.tasks().enqueue(Task.once("greet").json(new Greeting("world", LocalDate.now())));
            RunReport report = first.get(1, TimeUnit.MINUTES);
            System.out.println(report.outcome() + ": " + report.output());
        }
    }
}
