// Command collector is the OpenTelemetry Collector's OTLP receiver by itself.
// It takes the addresses for gRPC and HTTP, and prints what it receives as JSON Lines.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
)

func main() {
	ctx := context.Background()
	factory := otlpreceiver.NewFactory()
	config := factory.CreateDefaultConfig().(*otlpreceiver.Config)
	config.Protocols.GRPC.GetOrInsertDefault().NetAddr.Endpoint = os.Args[1]
	config.Protocols.HTTP.GetOrInsertDefault().ServerConfig.NetAddr.Endpoint = os.Args[2]
	settings := receiver.Settings{ID: component.NewID(factory.Type()), TelemetrySettings: componenttest.NewNopTelemetrySettings()}

	traces := must(consumer.NewTraces(func(_ context.Context, got ptrace.Traces) error {
		return printLine(new(ptrace.JSONMarshaler).MarshalTraces(got))
	}))
	metrics := must(consumer.NewMetrics(func(_ context.Context, got pmetric.Metrics) error {
		return printLine(new(pmetric.JSONMarshaler).MarshalMetrics(got))
	}))
	must(factory.CreateTraces(ctx, settings, config, traces))
	both := must(factory.CreateMetrics(ctx, settings, config, metrics)) // one configuration has one receiver
	if err := both.Start(ctx, componenttest.NewNopHost()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("ready")
	select {}
}

func printLine(line []byte, err error) error {
	fmt.Printf("%s\n", line)
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
