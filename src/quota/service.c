/* What a Service is charged. */
#include "base/text.h"
#include "quota/usage.h"

void service_evaluate(const struct evaluation *evaluation, const struct object *object,
                      struct usage *usage)
{
    const ServiceSpec *spec = object->service->spec;
    bool balancer = text_equal(spec->type, "LoadBalancer");
    bool opted_out = spec->has_allocate_load_balancer_node_ports &&
                     !spec->allocate_load_balancer_node_ports &&
                     rules_have(evaluation->rules, RULE_OPTIONAL_NODE_PORTS);
    int64_t node_ports = 0;
    FIELD_EACH (port, spec, ports) {
        node_ports +=
            balancer ? !opted_out || (*port)->node_port : text_equal(spec->type, "NodePort");
    }
    amounts_set(evaluation->arena, &usage->amounts, "services.loadbalancers",
                quantity_whole(balancer));
    amounts_set(evaluation->arena, &usage->amounts, "services.nodeports",
                quantity_whole(node_ports));
}
