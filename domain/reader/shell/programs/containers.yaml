# Containers, clusters and clouds.

- {names: docker|podman, class: own, flags: -c|--context=, own: -H|--host= --config=, exact: true, tests: {read: [docker --version], own: [docker inspect a, docker build ., docker -H a ps, docker login]}}
- {names: "docker|podman compose, docker-compose", class: own, flags: -f|--file=IN -p|--project-name= --profile=, exact: true, tests: {own: [docker compose up -d, docker compose config]}}
- names: >-
    docker|podman ps|images|logs|version|info|stats|top|port|diff|history, docker|podman container|image|volume|network|context ls|list, docker|podman container logs, docker|podman image history,
    docker|podman system df, docker|podman compose ps|logs|ls|images|top|version, docker-compose ps|logs
  flags: -alqstv -f|--filter=? -n|--tail= --all --digests --follow --format= --no-color --no-log-prefix --no-stream --no-trunc --quiet --services --since= --size --status= --timestamps --until=
  operands: text
  elsewhere: true
  tests: {read: [docker ps -a, docker logs --tail 50 web, docker compose -f a.yml logs -f, docker image ls]}
- {names: "docker|podman run|exec, docker|podman container run|exec, docker|podman compose run|exec, docker-compose run|exec", class: own, why: runs a command in a container,
  flags: -ditT --rm -e|--env= -v|--volume=DATA -w|--workdir= -u|--user= -p|--publish= --name=, wraps: command, skip: 1, exact: true,
  tests: {own: [docker run --rm -it alpine ls], destructive: [docker exec web rm -rf /data]}}
- {names: "docker|podman push, docker|podman image|compose push", class: external, lenient: true, exact: true, tests: {external: [docker push a]}}
- names: >-
    docker|podman rm|rmi|kill, docker|podman container|image|volume|network rm|remove|prune, docker|podman system|builder prune, docker|podman compose rm|down|kill, docker-compose rm|down|kill
  class: destructive
  lenient: true
  tests: {destructive: [docker rm -f web, docker system prune -af, docker compose down -v]}

- {names: kubectl, class: own, flags: -n|--namespace= --context= --request-timeout=, own: --kubeconfig= -s|--server= --token= --as=, global: true, exact: true,
  tests: {own: [kubectl --kubeconfig a get pods, kubectl config view --raw, kubectl port-forward a 80, kubectl cp a b]}}
- names: >-
    kubectl get|describe|explain|events|version|api-resources|api-versions, kubectl top pod|pods|node|nodes, kubectl rollout status|history, kubectl auth can-i|whoami,
    kubectl config current-context|get-contexts
  flags: >-
    -A|--all-namespaces -l|--selector= -o|--output= -w|--watch -L|--label-columns= --client --containers --field-selector= --for= --ignore-not-found --list --no-headers --recursive
    --show-labels --sort-by= --timeout=
  operands: text
  elsewhere: true
  check: kubectl get
  tests:
    read: [kubectl -n shop get pods -o wide, kubectl describe deploy/web, kubectl rollout status deploy/web]
    own: [kubectl get secret a -o yaml, "kubectl get pods,Secrets", kubectl get --raw /api, kubectl get -f a, kubectl get pods -o go-template-file=a]
- {names: kubectl logs, flags: -fp -c|--container= -l|--selector= --all-containers --follow --prefix --previous --since= --tail= --timestamps, operands: text, elsewhere: true, tests: {read: [kubectl logs -f web --tail=20]}}
- {names: kubectl exec, class: own, why: runs a command in a container, flags: -it -c|--container=, wraps: command, skip: 1, exact: true, tests: {own: [kubectl exec web -- ls], destructive: [kubectl exec -it web -- rm a]}}
- {names: "kubectl apply|create|patch|scale|label|annotate|set|expose|cordon|uncordon, kubectl rollout restart|undo, helm install|upgrade|rollback|push", class: external,
  own: --post-renderer=, destructive: --prune --force, lenient: true, exact: true, tests: {external: [kubectl apply -f a.yaml, helm upgrade a b], destructive: [kubectl apply --prune -f a]}}
- {names: "kubectl delete|drain|replace, helm uninstall|delete", class: destructive, lenient: true, tests: {destructive: [kubectl -n shop delete pod web]}}
- {names: "helm list|ls|history|version", flags: -aA -n|--namespace= -o|--output= --short, operands: text, elsewhere: true, tests: {read: [helm list -A], own: [helm get values a]}}

- {names: terraform|tofu, class: own, style: words, flags: -chdir=DIR, exact: true, tests: {own: [terraform plan, terraform output]}}
- {names: "terraform|tofu apply|destroy, terraform|tofu state rm, pulumi destroy", class: destructive, why: can delete infrastructure, style: words, lenient: true, tests: {destructive: [terraform apply -auto-approve]}}
- {names: aws, class: own, flags: --profile= --region= --output=, global: true, exact: true, tests: {own: [aws sts get-session-token], destructive: [aws --profile a s3 rb b]}}
- {names: aws s3 rm|rb, class: destructive, lenient: true, tests: {destructive: ["aws s3 rm s3://a --recursive"]}}
