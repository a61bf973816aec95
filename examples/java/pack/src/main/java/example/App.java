package example;

import com.pulumi.Pulumi;
import com.pulumi.nomad.Pack;
import com.pulumi.nomad.PackArgs;
import com.pulumi.nomad.enums.PackWaitFor;
import java.util.Map;
import java.util.stream.Collectors;

/** A new greeting updates the web service, and leaves the pack's other job alone. */
public class App {
    public static void main(String[] args) {
        Pulumi.run(ctx -> {
            var config = ctx.config();

            var greeter = new Pack("greeter", PackArgs.builder()
                .source(config.get("source").orElse("../../packs/greeter"))
                .vars(Map.of(
                    "greeting", config.get("greeting").orElse("Hello"),
                    "count", 2,
                    "resources", Map.of("cpu", 30),
                    "check_schedule", "@yearly"))
                .waitFor(PackWaitFor.Healthy)
                .build());

            ctx.export("notes", greeter.outputs());
            ctx.export("jobs", greeter.jobs().applyValue(jobs ->
                jobs.stream().map(job -> job.name()).collect(Collectors.toList())));
        });
    }
}
