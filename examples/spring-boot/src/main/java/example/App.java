package example;

import dev.baton.spring.BatonTask;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class App {
    public static void main(String[] args) {
        SpringApplication.run(App.class, args);
    }

    @BatonTask(schedule = "@every 5s")
    void hello() {
        System.out.println("Hello from Baton");
    }
}
