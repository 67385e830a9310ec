# The app on KubeRay. Its Serve config is tested against Ray's schema, but the project has not run it on Kubernetes.
# It expects the image of deploy/Dockerfile, a secret `factsieve` that holds FACTSIEVE_DATABASE_URL, and a
# ReadWriteMany claim `factsieve-data` for the models and the search index. See docs/operating.md.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: factsieve
spec:
  serveConfigV2: |
    logging_config:
      enable_access_log: false
    applications:
      - name: factsieve
        import_path: factsieve.cluster.deployments:application
        args:
          models: []  # such as [/data/models/posts]
          fronts: 2
          min_replicas: 1
          max_replicas: 16
          replica_cpus: 1
          replica_gpus: 0
  rayClusterConfig:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          securityContext: &as-factsieve
            runAsNonRoot: true
            runAsUser: 1000
            fsGroup: 1000
          containers:
            - name: head
              image: &image factsieve:0.5.0
              envFrom: &secrets
                - secretRef:
                    name: factsieve
              ports:
                - {name: gcs-server, containerPort: 6379}
                - {name: dashboard, containerPort: 8265}
                - {name: serve, containerPort: 8000}
              resources:
                requests: {cpu: "2", memory: 6Gi}
                limits: {memory: 6Gi}
              volumeMounts: &mounts
                - {name: data, mountPath: /data}
          volumes: &volumes
            - name: data
              persistentVolumeClaim:
                claimName: factsieve-data
    workerGroupSpecs:
      - groupName: models
        replicas: 1
        minReplicas: 1
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            securityContext: *as-factsieve
            containers:
              - name: worker
                image: *image
                envFrom: *secrets
                resources:
                  requests: {cpu: "4", memory: 16Gi}
                  limits: {cpu: "4", memory: 16Gi}
                volumeMounts: *mounts
            volumes: *volumes
