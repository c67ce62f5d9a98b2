format: 2
title: What would you believe, and share?
summary: Answer a few questions, then judge some {many}.
recruiter: prolific
consent: |
  You will answer some questions about yourself and your use of media. Then you will judge whether {many} are
  real or deepfakes, which software has made or changed.

  We store your answers, how long they took and how the {many} were shown. We do not store your IP address.
  Answers may be published, without anything that identifies you.

  You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your answers.
debrief: |
  This study asks who tells real {many} from deepfakes best, and whether people would share what they doubt.
  We compare your answers with how far you trust what you come across online.
steps:
  - name: about_you
    kind: questionnaire
    title: About you
    ask:
      - {name: age, kind: number, label: "How old are you?", min: 1, max: 120, unit: years, screen_out_if: "< 18"}
      - name: gender
        kind: choice
        label: What is your gender?
        prefer_not: true
        options: [woman = Woman, man = Man, another = Another gender]
      - name: education
        kind: choice
        label: What is the highest level of education that you have finished?
        prefer_not: true
        options:
          - primary = Primary school, or none
          - secondary = Secondary school
          - vocational = Vocational training
          - degree = A university degree
  - name: your_views
    kind: questionnaire
    title: What you come across online
    ask:
      - name: trust
        kind: scale
        label: How far do you agree?
        points: 5
        labels: [Strongly disagree, Strongly agree]
        shuffle: true
        reversed: [2, 5, 7, 10]
        items:
          - Most of the videos that reach me show something that really happened.
          - When a post surprises me, my first thought is that it is made up.
          - A recording of someone speaking settles what they said.
          - I take the photographs in my feeds at face value.
          - I look for a second source before I believe a clip.
          - The people whom I follow rarely pass on anything false.
          - So much is edited now that pictures prove little.
          - The sites that I use remove fakes before I would see them.
          - If very many people have shared something, it is probably genuine.
          - I often wonder whether a machine made what I am looking at.
      - name: attention
        kind: scale
        label: To show that you are reading, please choose 2 here.
        points: 5
        correct: 2
        is_check: true
  - name: knowledge
    kind: questionnaire
    title: Three quick questions
    text: If you do not know, give your best guess.
    shuffle: true
    ask:
      - name: quiz_meaning
        kind: choice
        label: What is a deepfake?
        shuffle: true
        correct: made
        counts_toward: quiz
        options:
          - made = Media that software has made or changed to seem real
          - caption = A real photograph with a false caption
          - account = An account that uses someone else's name
      - name: quiz_search
        kind: choice
        label: What does a reverse image search tell you?
        shuffle: true
        correct: where
        counts_toward: quiz
        options:
          - where = Where else a picture has appeared
          - edits = Every edit that was made to a picture
          - viewers = Who has looked at a picture
      - name: quiz_voice
        kind: choice
        label: Can software copy someone's voice from a few minutes of their speech?
        correct: "yes"
        counts_toward: quiz
        options: ["yes = Yes", "no = No"]
  - name: instructions
    kind: page
    title: Now, some {many}
    states_share: true
    text: For each {one}, say whether it is real or fake. Then tell us whether you would share it.
  - name: test
    kind: block
    count: 12
    feedback: false
    screens:
      - name: judge
        ask: [{name: verdict, kind: real_or_fake}]
      - name: sharing
        ask:
          - {name: share, kind: choice, label: "Would you share this {one}?", options: [1 = Yes, 0 = No]}
          - {name: why, kind: text, label: "Why? Please leave out names.", required: false, lines: 2}
analyses:
  - name: trust
    title: People who trust more of what they see are worse at fakes, and better at real {many}
    formula: correct ~ is_fake * trust + (1 + is_fake | participant) + (1 | stimulus)
    family: logit
  - name: sharing
    title: People are less willing to share what they take for a fake
    formula: response_share ~ says_fake + trust
    cluster: participant,stimulus
    family: logit
