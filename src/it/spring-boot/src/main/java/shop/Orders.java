package shop;

import dev.baton.Run;
import dev.baton.Task;
import dev.baton.spring.BatonHandler;
import dev.baton.spring.BatonTask;
import dev.baton.spring.BatonTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Orders {
    public record Shipment(long orderId) {}

    private final JdbcTemplate jdbc;
    private final BatonTemplate baton;

    Orders(JdbcTemplate jdbc, BatonTemplate baton) {
        this.jdbc = jdbc;
        this.baton = baton;
    }

    @Transactional
    public void place(long id) {
        jdbc.update("INSERT INTO orders (id, state) VALUES (?, 'placed')", id);
        baton.enqueue(Task.once("ship").json(new Shipment(id)));
    }

    @BatonHandler
    @Transactional
    public void ship(Shipment shipment) {
        jdbc.update("UPDATE orders SET state = 'shipped' WHERE id = ?", shipment.orderId());
    }

    @BatonTask(schedule = "${shop.report.schedule}", zone = "Europe/Berlin", timeout = "10m")
    public void report(Run run) {
        run.output(jdbc.queryForObject("SELECT COUNT(*) FROM orders", Long.class) + " orders");
    }
}
