package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/metric"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// The exporters and the providers read the rest of OpenTelemetry's variables by themselves.

type protocol string

const (
	off      protocol = ""
	overHTTP protocol = "http/protobuf"
	overGRPC protocol = "grpc"
)

// protocolOf is off unless a variable asks for the signal: by default, nothing is sent anywhere.
func protocolOf(signal string, env func(string) string) (protocol, error) {
	setting := func(name string) string { return strings.ToLower(strings.TrimSpace(env(name))) }
	exporter := setting("OTEL_" + signal + "_EXPORTER")
	hasEndpoint := setting("OTEL_EXPORTER_OTLP_ENDPOINT")+setting("OTEL_EXPORTER_OTLP_"+signal+"_ENDPOINT") != ""
	wanted := protocol(
		cmp.Or(
			setting("OTEL_EXPORTER_OTLP_"+signal+"_PROTOCOL"),
			setting("OTEL_EXPORTER_OTLP_PROTOCOL"),
			string(overHTTP),
		),
	)
	switch {
	case setting("OTEL_SDK_DISABLED") == "true",
		exporter == "" && !hasEndpoint,
		exporter != "" && !strings.Contains(exporter, "otlp"):
		return off, nil
	case wanted == "http/json": // Go has no exporter for it, and a collector takes both on one port
		return overHTTP, nil
	case wanted != overHTTP && wanted != overGRPC:
		return off, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL must be %s or %s, and is %q", overHTTP, overGRPC, wanted)
	}
	return wanted, nil
}

func (t *Telemetry) exportTraces(ctx context.Context, over protocol, service *resource.Resource) (err error) {
	var exporter sdktrace.SpanExporter
	switch over {
	case off:
		return nil
	case overGRPC:
		exporter, err = otlptracegrpc.New(ctx)
	case overHTTP:
		exporter, err = otlptracehttp.New(ctx)
	}
	if err != nil {
		return fmt.Errorf("export traces: %w", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	t.tracer = provider.Tracer(scope)
	t.stops = append(t.stops, provider.Shutdown)
	return nil
}

func (t *Telemetry) exportMetrics(ctx context.Context, over protocol, service *resource.Resource) (err error) {
	var exporter sdkmetric.Exporter
	switch over {
	case off:
		return nil
	case overGRPC:
		exporter, err = otlpmetricgrpc.New(ctx)
	case overHTTP:
		exporter, err = otlpmetrichttp.New(ctx)
	}
	if err != nil {
		return fmt.Errorf("export metrics: %w", err)
	}
	provider := sdkmetric.NewMeterProvider(
		sdkmetric.WithReader(sdkmetric.NewPeriodicReader(exporter)),
		sdkmetric.WithResource(service),
	)
	t.stops = append(t.stops, provider.Shutdown)
	t.verdicts, err = provider.Meter(scope).Int64Counter("countersign.verdicts", metric.WithUnit("{call}"))
	return err
}
