// A new greeting updates the web service, and leaves the pack's other job alone.
package main

import (
	"cmp"

	"github.com/pulumi/pulumi-nomad/sdk/v2/go/nomad"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		settings := config.New(ctx, "")

		greeter, err := nomad.NewPack(ctx, "greeter", &nomad.PackArgs{
			Source: pulumi.String(cmp.Or(settings.Get("source"), "../../packs/greeter")),
			Vars: pulumi.ToMap(map[string]any{
				"greeting":       cmp.Or(settings.Get("greeting"), "Hello"),
				"count":          2,
				"resources":      map[string]any{"cpu": 30},
				"check_schedule": "@yearly",
			}),
			WaitFor: nomad.PackWaitForHealthy,
		})
		if err != nil {
			return err
		}

		ctx.Export("notes", greeter.Outputs)
		ctx.Export("jobs", greeter.Jobs.ApplyT(func(jobs []nomad.PackJob) (names []string) {
			for _, job := range jobs {
				names = append(names, job.Name)
			}
			return names
		}))
		return nil
	})
}
