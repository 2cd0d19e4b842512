// Package telemetry counts calls for Prometheus, and sends their spans and counts over OTLP.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/trace"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/secret"
)

// Telemetry is the gate's observer.
type Telemetry struct {
	counts *prometheus.CounterVec

	// Each is nil unless it is exported.
	tracer   trace.Tracer
	verdicts metric.Int64Counter

	stops []func(context.Context) error
}

const scope = "countersign"

// Start exports what OpenTelemetry's variables give an endpoint for.
func Start(ctx context.Context, env func(string) string) (*Telemetry, error) {
	t := &Telemetry{counts: prometheus.NewCounterVec(
		prometheus.CounterOpts{
			Name: "countersign_verdicts_total",
			Help: "Calls by agent and verdict. A repeat of a held call counts again.",
		},
		[]string{"agent", "verdict"},
	)}
	traces, badTraces := protocolOf("TRACES", env)
	metrics, badMetrics := protocolOf("METRICS", env)
	if err := cmp.Or(badTraces, badMetrics); err != nil || traces == off && metrics == off {
		return t, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("cannot export telemetry", "error", err) }))
	service, err := resource.New(
		ctx,
		resource.WithAttributes(
			attribute.String("service.name", scope),
			attribute.String("service.version", domain.Version()),
			attribute.String("service.instance.id", secret.NewToken()),
		), // or replicas' counts would pass for one
		resource.WithTelemetrySDK(),
		resource.WithFromEnv(),
	)
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	return t, errors.Join(t.exportTraces(ctx, traces, service), t.exportMetrics(ctx, metrics, service))
}

// Counts is for Prometheus.
func (t *Telemetry) Counts() prometheus.Collector { return t.counts }

// Stop sends what is left, for a few seconds at most.
func (t *Telemetry) Stop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	for _, stop := range t.stops {
		if err := stop(ctx); err != nil {
			otel.Handle(err)
		}
	}
}

func under(parent domain.Trace) context.Context {
	return propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier(parent.Parts()))
}

// Begin starts a call's span, and gives the trace that has its server's spans go under that.
func (t *Telemetry) Begin(caller domain.Trace) (domain.Trace, func(gate.Observed)) {
	if t.tracer == nil {
		return caller, t.count
	}
	ctx, span := t.tracer.Start(under(caller), "execute_tool", trace.WithSpanKind(trace.SpanKindServer))
	own := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, own)
	caller.Parent = own.Get("traceparent")
	return caller, func(o gate.Observed) {
		t.count(o)
		span.SetName("execute_tool " + string(o.Tool))
		span.SetAttributes(append(
			about(o.Agent, o.Tool, o.Call),
			attribute.String("gen_ai.operation.name", "execute_tool"),
			attribute.String("countersign.via", string(o.Via)),
			attribute.String("countersign.verdict", o.Verdict),
			attribute.String("countersign.reason", string(o.Reason)),
			attribute.String("countersign.class", string(o.Class)),
			attribute.Float64("countersign.wait_seconds", o.Waited.Seconds()),
		)...)
		if o.Failure != "" {
			span.SetAttributes(attribute.String("error.type", string(o.Failure)))
			span.SetStatus(codes.Error, string(o.Failure))
		}
		span.End()
	}
}

func about(agent domain.AgentName, tool domain.ToolName, call domain.RequestID) []attribute.KeyValue {
	return []attribute.KeyValue{
		attribute.String("gen_ai.agent.name", string(agent)),
		attribute.String("gen_ai.tool.name", string(tool)),
		attribute.String("countersign.call", string(call)),
	}
}

func (t *Telemetry) count(o gate.Observed) {
	if o.Verdict == "" {
		return
	}
	t.counts.WithLabelValues(string(o.Agent), o.Verdict).Inc()
	if t.verdicts != nil {
		t.verdicts.Add(
			context.Background(),
			1,
			metric.WithAttributes(attribute.String("agent", string(o.Agent)), attribute.String("verdict", o.Verdict)),
		)
	}
}

// LeftTheQueue adds a span for the whole of a request's wait, which its caller may not have stayed for.
func (t *Telemetry) LeftTheQueue(r domain.Request, status domain.Status) {
	if t.tracer == nil || r.Kind != domain.KindCall {
		return
	}
	until := cmp.Or(r.Decision.At, r.Outcome.At)
	_, span := t.tracer.Start(under(r.Trace), "wait for a signature", trace.WithTimestamp(r.CreatedAt))
	span.SetAttributes(append(
		about(r.Agent, r.Tool, r.ID),
		attribute.String("countersign.status", string(status)),
		attribute.Float64("countersign.wait_seconds", until.Sub(r.CreatedAt).Seconds()),
	)...)
	span.End(trace.WithTimestamp(until))
}
